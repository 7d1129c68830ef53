import { DiagnosticError, error } from "@yuba/diagnostics";
import { DEFAULT_WORKSPACE, LockedError, refuseDefaultWorkspace, type Backend, type LockInfo } from "./store.js";

/** States and locks that last as long as the returned object. */
export function memoryBackend(): Backend {
  const states = new Map<string, Uint8Array>();
  const locks = new Map<string, LockInfo>();
  return {
    store(workspace) {
      const id = `memory:${workspace}`;
      return {
        id,
        transient: true,
        read: async () => states.get(workspace),
        async write(bytes) {
          states.set(workspace, Uint8Array.from(bytes));
        },
        async lock(info) {
          if (locks.has(workspace)) throw new LockedError(id, locks.get(workspace));
          locks.set(workspace, { ...info, Path: id });
          return info.ID;
        },
        async unlock(lockId) {
          if (locks.get(workspace)?.ID !== lockId) {
            throw new DiagnosticError(error("No such lock", `${id} has no lock with the id ${lockId}.`));
          }
          locks.delete(workspace);
        },
      };
    },
    workspaces: async () => [...new Set([DEFAULT_WORKSPACE, ...[...states.keys()].sort()])],
    async deleteWorkspace(name) {
      refuseDefaultWorkspace(name);
      states.delete(name);
    },
  };
}
