/** Why something failed, as a clause for a message. A URL in it loses its password and its query. */
export function reasonOf(cause: unknown): string {
  const { message, code, name, errors } = Object(cause) as Partial<AggregateError> & { code?: unknown };
  if (!message && errors?.length) return reasonOf(errors[0]);
  const text = message || (typeof code === "string" ? code : name) || String(cause);
  return text
    .replace(/(\w:\/\/)[^\s/]*@/g, "$1")
    .replace(/(\w:\/\/[^\s?]*)\?[^\s"']*/g, "$1")
    .replace(/\.?\s*$/, "");
}
