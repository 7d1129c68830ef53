import { existsSync, mkdirSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { DiagnosticError, error } from "@yuba/diagnostics";
import { resolvePath } from "@yuba/paths";
import { compareStrings } from "@yuba/values";
import { LocalStore } from "./local-store.js";
import { DEFAULT_WORKSPACE, refuseDefaultWorkspace, type Backend } from "./store.js";

export interface LocalBackendOptions {
  /** The working directory, which the other paths are relative to. */
  readonly directory: string;
  /** The default workspace's state: the backend's `path`. Default: `terraform.tfstate`. */
  readonly path?: string;
  /** Holds a folder for each other workspace. Default: `terraform.tfstate.d`. */
  readonly workspaceDirectory?: string;
  /** The state of whichever workspace is used: `-state`. */
  readonly overridePath?: string;
  /** Where the state is written, if not where it was read: `-state-out`. */
  readonly outPath?: string;
  /** Where the previous state is kept, or `-` for nowhere. Default: the written path with `.backup` added. */
  readonly backupPath?: string;
  /** Puts the time in the default backup's name, so that no earlier one is replaced. */
  readonly stampBackup?: boolean;
}

const STATE_FILE = "terraform.tfstate";

function backupOf(path: string, stamped = false): string {
  if (!stamped) return `${path}.backup`;
  let stamp = Math.floor(Date.now() / 1000);
  while (existsSync(`${path}.${stamp}.backup`)) stamp++;
  return `${path}.${stamp}.backup`;
}

/** States in files, laid out and locked as OpenTofu does it. */
export function localBackend(options: LocalBackendOptions): Backend {
  const { directory, overridePath, outPath, backupPath } = options;
  const workspaceDirectory = resolvePath(directory, options.workspaceDirectory || `${STATE_FILE}.d`);

  function folderOf(workspace: string): string {
    if (!/^\.{0,2}$|[/\\\0]/.test(workspace)) return join(workspaceDirectory, workspace);
    const detail = `${JSON.stringify(workspace)} cannot be the name of a folder. Use letters, digits and dashes.`;
    throw new DiagnosticError(error("Invalid workspace name", detail));
  }

  return {
    store(workspace) {
      const own = workspace === DEFAULT_WORKSPACE ? options.path || STATE_FILE : join(folderOf(workspace), STATE_FILE);
      const read = resolvePath(directory, overridePath || own);
      const write = outPath ? resolvePath(directory, outPath) : read;
      const backup =
        backupPath === "-" ? undefined : resolvePath(directory, backupPath || backupOf(write, options.stampBackup));
      return new LocalStore({ directory, read, write, backup });
    },
    async workspaces() {
      const entries = existsSync(workspaceDirectory) ? readdirSync(workspaceDirectory, { withFileTypes: true }) : [];
      const names = entries.filter((entry) => entry.isDirectory()).map(({ name }) => name);
      return [...new Set([DEFAULT_WORKSPACE, ...names.sort(compareStrings)])];
    },
    async createWorkspace(name) {
      if (name === DEFAULT_WORKSPACE) return;
      mkdirSync(folderOf(name), { recursive: true });
      if (readdirSync(workspaceDirectory).includes(name)) return;
      const detail = `On this disk, "${name}" would share a folder with a workspace whose name differs only in case. Choose another name.`;
      throw new DiagnosticError(error("Invalid workspace name", detail));
    },
    async deleteWorkspace(name) {
      refuseDefaultWorkspace(name);
      rmSync(folderOf(name), { recursive: true, force: true });
    },
  };
}
