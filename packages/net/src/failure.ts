import { PHRASES } from "@yuba/diagnostics";

/** A request that got no usable reply. The message is a clause, and holds no credentials. */
export class RequestError extends Error {
  override readonly name = "RequestError";
  /** A few words for the kind of fault, fit to head a diagnostic. */
  readonly summary: string;

  constructor(summary: string, message: string, options?: ErrorOptions) {
    super(message, options);
    this.summary = summary;
  }
}

/** An address without its credentials and query, for messages and traces. */
export const shownUrl = (url: URL): string => url.origin + url.pathname;

/** Why something failed, as a clause for a message. A URL in it loses its password and its query. */
export function describeFailure(cause: unknown): string {
  const { message, code, name, errors } = Object(cause) as Partial<AggregateError> & { code?: unknown };
  if (!message && errors?.length) return describeFailure(errors[0]);
  const text = message || (typeof code === "string" ? code : name) || String(cause);
  return text
    .replace(/(\w:\/\/)[^\s/]*@/g, "$1")
    .replace(/(\w:\/\/[^\s?]*)\?[^\s"']*/g, "$1")
    .replace("read ECONNRESET", PHRASES.connectionReset)
    .replace(/\.?\s*$/, "");
}
