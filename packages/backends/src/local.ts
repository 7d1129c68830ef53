import { existsSync, realpathSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { localBackend, type Backend } from "@yuba/state";
import { stringType } from "@yuba/values";
import { optional, type BackendDefinition } from "./define.js";
import type { Settings } from "./settings.js";
import type { BackendContext } from "./types.js";

const open = (settings: Settings, { directory, local: paths }: BackendContext): Backend =>
  localBackend({
    directory,
    path: settings.text("path"),
    workspaceDirectory: settings.text("workspace_dir"),
    ...paths,
  });

/** With links followed as far as the path exists, since a state may be still to come. */
function realPath(path: string): string {
  if (existsSync(path)) return realpathSync.native(path);
  return dirname(path) === path ? path : join(realPath(dirname(path)), basename(path));
}

export const local = (): BackendDefinition => ({
  attributes: optional(stringType, "path workspace_dir"),
  check: (checks) => checks.notEmpty("path", "workspace_dir"),
  identify: (settings, workspace, context) => [realPath(open(settings, context).store(workspace).path!)],
  open: async (settings, context) => open(settings, context),
});
