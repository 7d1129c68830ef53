import { localBackend } from "@yuba/state";
import { stringType } from "@yuba/values";
import { optional, type BackendDefinition } from "./define.js";

export const local = (): BackendDefinition => ({
  attributes: optional(stringType, "path workspace_dir"),
  check: (checks) => checks.notEmpty("path", "workspace_dir"),
  open: async (settings, { directory, local: paths }) =>
    localBackend({
      directory,
      path: settings.text("path"),
      workspaceDirectory: settings.text("workspace_dir"),
      ...paths,
    }),
});
