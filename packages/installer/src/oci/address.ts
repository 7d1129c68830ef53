import { failAs } from "../failure.js";
import { normalHostname } from "../hostname.js";

const PART = /^[a-z\d]+(?:(?:\.|__?|-+)[a-z\d]+)*$/;

export interface RepositoryAddress {
  readonly host: string;
  readonly name: string;
}

export function parseRepository(text: string): RepositoryAddress {
  const [first = "", ...parts] = text.split("/");
  const host = normalHostname(first);
  if (host && parts.length > 0 && parts.every((part) => PART.test(part))) return { host, name: parts.join("/") };
  const detail = 'Write an OCI repository as "HOST/NAME", with no tag, and with a name in lower case.';
  return failAs("invalid-input", "Invalid OCI repository", detail);
}
