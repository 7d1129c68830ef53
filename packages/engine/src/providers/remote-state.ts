import { backendType } from "@yuba/backends";
import type { BackendRequest, BuiltinOptions, RemoteStateRequest } from "@yuba/builtin";
import { hasErrors, type Result } from "@yuba/diagnostics";
import type { Encryption } from "@yuba/encryption";
import { coerceValue } from "@yuba/providers";
import { openState, type Snapshot, type State } from "@yuba/state";
import { mark, type Value } from "@yuba/values";
import { backendContext } from "../storage/backend.js";
import type { Context } from "../request/context.js";
import type { Foresight } from "../request/options.js";

function checked({ backend, config }: BackendRequest): Result<Value> {
  const type = backendType(backend);
  const path = [{ kind: "attribute", name: "backend" } as const];
  if (!type.value) return { value: config, diagnostics: type.diagnostics.map((found) => ({ ...found, path })) };
  const coerced = coerceValue(config, type.value.schema);
  return hasErrors(coerced.diagnostics)
    ? coerced
    : { value: coerced.value, diagnostics: type.value.validate(coerced.value) };
}

/** Names the store that a request leads to; nothing if its arguments are wrong. */
export async function storeOf(context: Context, request: RemoteStateRequest): Promise<string | undefined> {
  const { value: config, diagnostics } = checked(request);
  if (hasErrors(diagnostics)) return undefined;
  return backendType(request.backend).value!.identify(config, request.workspace, backendContext(context));
}

async function foreseen(
  context: Context,
  request: RemoteStateRequest,
  stored?: Snapshot,
): Promise<Foresight | undefined> {
  const { foresee } = context.options;
  if (!foresee) return undefined;
  const { address = "" } = request;
  const coming = await foresee({ address, store: (await storeOf(context, request))!, lineage: stored?.lineage });
  const secrets = [...(stored?.state.outputs ?? []), ...(coming?.outputs ?? [])].filter(
    ([, { sensitive }]) => sensitive,
  );
  if (secrets.length > 0)
    context.remoteSecrets.set(
      address,
      secrets.map(([name, { value }]) => [name, value]),
    );
  return coming;
}

function valuesOf(outputs: State["outputs"]): Map<string, Value> {
  return new Map(
    Array.from(outputs, ([name, { value, deprecated }]) => [
      name,
      deprecated
        ? mark(value, { kind: "deprecated", by: `output "${name}" of another state`, message: deprecated })
        : value,
    ]),
  );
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
        // It is read even where its outputs are foreseen, so that only a reader with the credentials and the key gets them.
        const session = await openState({
          store: backend.store(request.workspace),
          cipher,
          access: "read",
          lock: false,
        });
        await session.close();
        const coming = await foreseen(context, request, session.snapshot);
        const outputs = (coming ?? session.snapshot?.state)?.outputs;
        return { value: outputs && valuesOf(outputs), pending: coming?.pending, diagnostics };
      } finally {
        await backend.close?.();
      }
    },
  };
}
