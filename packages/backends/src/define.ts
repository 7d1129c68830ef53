import { DiagnosticError, error, hasErrors } from "@yuba/diagnostics";
import { defineBlock, type AttributeDefinition } from "@yuba/providers";
import type { Backend, StateStore } from "@yuba/state";
import type { Type } from "@yuba/values";
import { Checks } from "./checks.js";
import { reasonOf } from "./failure.js";
import { Settings } from "./settings.js";
import type { BackendContext, BackendType } from "./types.js";

export type Attributes = Readonly<Record<string, AttributeDefinition>>;

export interface BackendDefinition {
  readonly attributes: Attributes;
  check?(checks: Checks): void;
  open(settings: Settings, context: BackendContext): Promise<Backend>;
}

/** Optional attributes of one type, from names with spaces between them. */
export function optional(type: Type, names: string, flags: { deprecated?: true } = {}): Attributes {
  return Object.fromEntries(names.split(" ").map((name) => [name, { type, ...flags }]));
}

export function defineBackend(name: string, definition: BackendDefinition): BackendType {
  const schema = defineBlock({ attributes: definition.attributes });
  const validate: BackendType["validate"] = (config) => {
    const checks = new Checks(config, `the ${name} backend`);
    checks.against(schema.attributes);
    definition.check?.(checks);
    return checks.diagnostics;
  };
  return {
    schema,
    validate,
    async open(config, context) {
      const diagnostics = validate(config);
      if (hasErrors(diagnostics)) throw new DiagnosticError(diagnostics.filter(({ severity }) => severity === "error"));
      try {
        const backend = await definition.open(new Settings(config, context), context);
        return name === "local" ? backend : supervised(name, backend, context);
      } catch (cause) {
        if (cause instanceof DiagnosticError) throw cause;
        throw new DiagnosticError(error(`Cannot open the ${name} backend`, `${reasonOf(cause)}.`));
      }
    },
  };
}

/** Traces each operation, and lets no client library's error out as it is. */
function supervised(type: string, backend: Backend, { onRequest }: BackendContext): Backend {
  async function call<T>(name: string, run: () => Promise<T>, summary?: string): Promise<T> {
    try {
      return await (onRequest ? onRequest(`${type}.${name}`, run) : run());
    } catch (cause) {
      if (cause instanceof DiagnosticError) throw cause;
      // A state session words a store's failures itself; nothing does that for a backend's.
      throw summary
        ? new DiagnosticError(error(summary, `The ${type} backend failed: ${reasonOf(cause)}.`))
        : new Error(reasonOf(cause), { cause });
    }
  }
  return {
    store(workspace): StateStore {
      const store = backend.store(workspace);
      return {
        id: store.id,
        read: () => call("read", () => store.read()),
        write: (bytes) => call("write", () => store.write(bytes)),
        lock: (info) => call("lock", () => store.lock(info)),
        unlock: (id) => call("unlock", () => store.unlock(id), "Cannot release the state lock"),
      };
    },
    workspaces: () => call("workspaces", () => backend.workspaces(), "Cannot list the workspaces"),
    deleteWorkspace: (name) =>
      call("deleteWorkspace", () => backend.deleteWorkspace(name), "Cannot delete the workspace"),
    close: async () => backend.close?.(),
  };
}
