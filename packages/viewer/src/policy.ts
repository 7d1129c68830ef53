import { SCRIPT, STYLE } from "./assets.generated.js";

/** The content security policy: the page's own script and style may run, and nothing may be loaded or sent. */
export async function contentPolicy(): Promise<string> {
  const { createHash } = await import("node:crypto");
  const only = (text: string): string => `'sha256-${createHash("sha256").update(text).digest("base64")}'`;
  return [
    "default-src 'none'",
    `script-src ${only(SCRIPT)}`,
    `style-src ${only(STYLE)}`,
    "base-uri 'none'",
    "form-action 'none'",
    "require-trusted-types-for 'script'",
  ].join("; ");
}
