import { posix } from "node:path";
import { DEFAULT_WORKSPACE } from "@yuba/state";
import type { Settings } from "../settings.js";

export const prefixOf = (settings: Settings): string =>
  settings.has("workspace_key_prefix") ? (settings.text("workspace_key_prefix") ?? "") : "env:";

export function keyOf(settings: Settings, workspace: string): string {
  const key = settings.text("key")!;
  return workspace === DEFAULT_WORKSPACE ? key : posix.join(prefixOf(settings), workspace, key);
}
