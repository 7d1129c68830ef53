import { DiagnosticError, error } from "@yuba/diagnostics";
import type { Settings } from "../settings.js";

export const namespaceOf = (settings: Settings): string => settings.text("namespace", "KUBE_NAMESPACE") ?? "default";

export function secretName(settings: Settings, workspace: string): string {
  if (/^[a-z\d]([a-z\d.-]{0,61}[a-z\d])?$/.test(workspace))
    return `tfstate-${workspace}-${settings.text("secret_suffix")}`;
  const detail = `Kubernetes cannot have ${JSON.stringify(workspace)} in a name. Use at most 63 small letters, digits, dashes and dots.`;
  throw new DiagnosticError(error("Invalid workspace name", detail));
}
