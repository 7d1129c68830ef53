import { DiagnosticError, errorOf } from "@yuba/diagnostics";

/**
 * If `cause` says that one of a vendor's optional `packages` is absent, throws a `DiagnosticError` with the line that
 * installs them all. Each is written as npm takes it, such as `pg@8`.
 */
export function explainMissingSdk(cause: unknown, feature: string, packages: readonly string[]): void {
  const { code, message = "" } = Object(cause) as Partial<NodeJS.ErrnoException>;
  const missing = code === "MODULE_NOT_FOUND" && /'((?:@[^/']+\/)?[^/']+)/.exec(message)?.[1];
  if (!missing || !packages.some((one) => one.startsWith(`${missing}@`))) return;
  const detail = `${feature} needs the package ${missing}, which is not installed. Run:\n  npm install ${packages.join(" ")}`;
  throw new DiagnosticError(errorOf("missing-package", "Optional package is not installed", detail));
}
