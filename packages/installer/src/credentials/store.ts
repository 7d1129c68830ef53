import { realpath } from "node:fs/promises";
import { join } from "node:path";
import { configDirectory } from "../cli-config/paths.js";
import { readText, statOf, writeWhole } from "../disk.js";
import { fail, failAs } from "../failure.js";
import { normalHostname } from "../hostname.js";
import type { InstallOptions } from "../options.js";
import { askHelper } from "./tokens.js";

/** `name` is a file's path, or a credentials helper's name. */
export interface TokenStore {
  readonly kind: "file" | "helper";
  readonly name: string;
}

export function storeFor(host: string, options: InstallOptions): TokenStore {
  const { credentials, credentialsHelper } = options.cliConfig;
  const folder = configDirectory(options);
  const own = folder && join(folder, "credentials.tfrc.json");
  const present = credentials.get(host)?.file;
  if (present && present !== own) {
    failAs(
      "invalid-input",
      "Credentials are set by hand",
      `${present} has a credentials block for ${host}. Change or remove it there.`,
    );
  }
  if (credentialsHelper && !present) return { kind: "helper", name: credentialsHelper.name };
  return { kind: "file", name: own || fail("No home folder", "Set HOME, so that credentials have a place.") };
}

/** Stores a token, or with none forgets it. Says whether anything may have changed. */
export async function setToken(host: string, token: string | undefined, options: InstallOptions): Promise<boolean> {
  const { kind, name } = storeFor(host, options);
  if (kind === "helper") {
    await askHelper(token ? "store" : "forget", host, options, token && JSON.stringify({ token }));
    return true;
  }
  const document = readDocument(name);
  const before = Object.entries(document.credentials ?? {});
  const after = before.filter(([written]) => normalHostname(written) !== host);
  if (token) after.push([host, { token }]);
  else if (after.length === before.length) return false;
  const text = JSON.stringify({ ...document, credentials: Object.fromEntries(after) }, undefined, 2);
  await writeWhole(statOf(name) ? await realpath(name) : name, `${text}\n`, 0o600);
  return true;
}

function readDocument(path: string): { credentials?: Record<string, unknown> } {
  const text = readText(path) || "{}";
  const isObject = (value: unknown): boolean => typeof value === "object" && value !== null && !Array.isArray(value);
  try {
    const document = JSON.parse(text) as { credentials?: Record<string, unknown> };
    if (isObject(document) && isObject(document.credentials ?? {})) return document;
  } catch {
    // The parser's message would quote the file.
  }
  return failAs(
    "invalid-input",
    "Damaged credentials file",
    `${path} is not a JSON object of credentials. Mend or remove it.`,
  );
}
