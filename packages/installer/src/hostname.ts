import { failAs } from "./failure.js";

/** The form in which host names are compared and sent: lower case, ASCII, without `:443`. */
export function normalHostname(text: string): string | undefined {
  const url = `https://${text}`;
  return /^[^\s/\\?#@]+$/.test(text) && URL.canParse(url) ? new URL(url).host : undefined;
}

export function hostNamed(text: string): string {
  return (
    normalHostname(text) ?? failAs("invalid-input", "Invalid host name", "Give a host name, with no scheme or path.")
  );
}
