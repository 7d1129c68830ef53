import { backendType } from "@yuba/backends";
import type { BackendRequest, BuiltinOptions } from "@yuba/builtin";
import { hasErrors, type Result } from "@yuba/diagnostics";
import type { Encryption } from "@yuba/encryption";
import { coerceValue } from "@yuba/providers";
import { openState } from "@yuba/state";
import { mark, type Value } from "@yuba/values";
import { backendContext } from "../storage/backend.js";
import type { Context } from "../request/context.js";

function checked({ backend, config }: BackendRequest): Result<Value> {
  const type = backendType(backend);
  const path = [{ kind: "attribute", name: "backend" } as const];
  if (!type.value) return { value: config, diagnostics: type.diagnostics.map((found) => ({ ...found, path })) };
  const coerced = coerceValue(config, type.value.schema);
  return hasErrors(coerced.diagnostics)
    ? coerced
    : { value: coerced.value, diagnostics: type.value.validate(coerced.value) };
}

/** How `terraform_remote_state` reaches other states. */
export function remoteStates(context: Context, encryption: Encryption | undefined): BuiltinOptions {
  return {
    validateBackend: (request) => checked(request).diagnostics,
    async readRemoteState(request) {
      const { value: config, diagnostics } = checked(request);
      if (hasErrors(diagnostics)) return { value: undefined, diagnostics };
      const backend = await backendType(request.backend).value!.open(config, backendContext(context));
      try {
        const cipher = encryption?.remoteState(request.address ?? "");
        const session = await openState({
          store: backend.store(request.workspace),
          cipher,
          access: "read",
          lock: false,
        });
        await session.close();
        const outputs = session.snapshot?.state.outputs;
        const marked = Array.from(outputs ?? [], ([name, { value, deprecated }]) => {
          return [
            name,
            deprecated
              ? mark(value, { kind: "deprecated", by: `output "${name}" of another state`, message: deprecated })
              : value,
          ] as const;
        });
        return { value: outputs && new Map(marked), diagnostics };
      } finally {
        await backend.close?.();
      }
    },
  };
}
