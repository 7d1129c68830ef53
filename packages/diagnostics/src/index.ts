export { SourceFile, formatRange, locate, rangeText, spanning } from "./source.js";
export type { Location, Position, SourceRange } from "./source.js";
export {
  DiagnosticError,
  diagnosticsOf,
  distinct,
  error,
  errorOf,
  hasErrors,
  warning,
  warningOf,
} from "./diagnostic.js";
export type { Diagnostic, Result, ValueNote } from "./diagnostic.js";
export type { DiagnosticCode } from "./codes.js";
export { didYouMean, suggest } from "./suggest.js";
export { PHRASES } from "./phrases.js";
export { LANGUAGE_VERSION } from "./release.js";
