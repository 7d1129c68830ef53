import { DiagnosticError, error, errorOf, hasErrors } from "@yuba/diagnostics";
import { describeFailure, explainMissingSdk } from "@yuba/net";
import { defineBlock, type AttributeDefinition, type BlockDefinition } from "@yuba/providers";
import { DEFAULT_WORKSPACE, type Backend, type StateStore } from "@yuba/state";
import { compareStrings, type Type } from "@yuba/values";
import { Checks } from "./checks.js";
import { Settings } from "./settings.js";
import type { BackendContext, BackendType } from "./types.js";

export type Attributes = Readonly<Record<string, AttributeDefinition>>;

type Identity = readonly (string | number | undefined)[];

export interface BackendDefinition {
  readonly attributes: Attributes;
  readonly blocks?: BlockDefinition["blocks"];
  /** It need not have a default workspace, so it lists that one itself if it does. */
  readonly withoutDefault?: true;
  /** Another type of backend that reaches the same stores. */
  readonly sameStoresAs?: string;
  /** The vendor's packages, which a library's user installs to use this backend. */
  readonly sdk?: readonly string[];
  check?(checks: Checks): void;
  /** What tells a workspace's store from all others. Credentials, locking and other ways of reaching it are left out. */
  identify(settings: Settings, workspace: string, context: BackendContext): Identity | Promise<Identity>;
  open(settings: Settings, context: BackendContext): Promise<Backend>;
}

/** Optional attributes of one type, from names with spaces between them. */
export function optional(type: Type, names: string, flags: { deprecated?: true } = {}): Attributes {
  return Object.fromEntries(names.split(" ").map((name) => [name, { type, ...flags }]));
}

export function defineBackend(name: string, definition: BackendDefinition): BackendType {
  const schema = defineBlock({ attributes: definition.attributes, blocks: definition.blocks });
  const validate: BackendType["validate"] = (config) => {
    const checks = new Checks(config, `the ${name} backend`);
    checks.against(schema.attributes);
    definition.check?.(checks);
    return checks.diagnostics;
  };
  return {
    schema,
    validate,
    async identify(config, workspace, context) {
      try {
        const parts = await definition.identify(new Settings(config, context), workspace, context);
        const { createHash } = await import("node:crypto");
        return `${definition.sameStoresAs ?? name}:${createHash("sha256").update(JSON.stringify(parts)).digest("hex")}`;
      } catch (cause) {
        if (cause instanceof DiagnosticError) throw cause;
        throw new DiagnosticError(error(`Invalid settings for the ${name} backend`, `${describeFailure(cause)}.`));
      }
    },
    async open(config, context) {
      const diagnostics = validate(config);
      if (hasErrors(diagnostics)) throw new DiagnosticError(diagnostics.filter(({ severity }) => severity === "error"));
      try {
        const backend = await definition.open(new Settings(config, context), context);
        return name === "local" ? backend : supervised(name, definition, backend, context);
      } catch (cause) {
        if (cause instanceof DiagnosticError) throw cause;
        explainMissingSdk(cause, `The ${name} backend`, definition.sdk ?? []);
        throw new DiagnosticError(
          errorOf("storage-failed", `Cannot open the ${name} backend`, `${describeFailure(cause)}.`),
        );
      }
    },
  };
}

/** What all remote backends share: tracing, the rules for workspaces, and errors with no credentials in them. */
function supervised(
  type: string,
  { withoutDefault }: BackendDefinition,
  backend: Backend,
  { onRequest }: BackendContext,
): Backend {
  async function call<T>(name: string, run: () => Promise<T>, summary?: string): Promise<T> {
    try {
      return await (onRequest ? onRequest(`${type}.${name}`, run) : run());
    } catch (cause) {
      if (cause instanceof DiagnosticError) throw cause;
      // A state session words a store's failures itself; nothing does that for a backend's.
      throw summary
        ? new DiagnosticError(
            errorOf("storage-failed", summary, `The ${type} backend failed: ${describeFailure(cause)}.`),
          )
        : new Error(describeFailure(cause), { cause });
    }
  }
  return {
    store(workspace): StateStore {
      const store = backend.store(checkedName(workspace));
      return {
        id: store.id,
        read: () => call("read", () => store.read()),
        write: (bytes) => call("write", () => store.write(bytes)),
        lock: (info) => call("lock", () => store.lock(info)),
        unlock: (id) => call("unlock", () => store.unlock(id), "Cannot release the state lock"),
      };
    },
    async workspaces() {
      const names = await call("workspaces", () => backend.workspaces(), "Cannot list the workspaces");
      return [
        ...new Set([...(withoutDefault ? [] : [DEFAULT_WORKSPACE]), ...names.filter(Boolean).sort(compareStrings)]),
      ];
    },
    ...(backend.createWorkspace && {
      createWorkspace: (name) =>
        call("createWorkspace", () => backend.createWorkspace!(checkedName(name)), "Cannot create the workspace"),
    }),
    ...(backend.checkRun && {
      checkRun: (name) => call("checkRun", () => backend.checkRun!(checkedName(name)), "Cannot read the workspace"),
    }),
    async deleteWorkspace(name) {
      if (checkedName(name) === DEFAULT_WORKSPACE) {
        throw new DiagnosticError(error("Cannot delete the default workspace", "Every backend always has it."));
      }
      await call("deleteWorkspace", () => backend.deleteWorkspace(name), "Cannot delete the workspace");
    },
    close: async () => backend.close?.(),
  };
}

/** Joined into a key, these would name another workspace's state. */
function checkedName(workspace: string): string {
  if (!/^\.{0,2}$|[/\0]/.test(workspace)) return workspace;
  const detail = `${JSON.stringify(workspace)} cannot name a workspace. Use letters, digits and dashes.`;
  throw new DiagnosticError(error("Invalid workspace name", detail));
}
