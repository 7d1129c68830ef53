import { existsSync } from "node:fs";
import { LANGUAGE_VERSION, PHRASES } from "@yuba/diagnostics";
import type { Invocation } from "../invocation.js";
import { VERSION } from "../version.js";

const GO_NAMES: Readonly<Record<string, string>> = { x64: "amd64", ia32: "386", win32: "windows", sunos: "solaris" };

/** A lock file that cannot be read is for other commands to complain of. */
async function selections(cli: Invocation): Promise<[string, string][]> {
  if (!existsSync(cli.path(".terraform.lock.hcl"))) return [];
  const { value: locked = [] } = await (await import("../engine.js")).engineFor(cli).lockedProviders();
  return Array.from(locked, ([source, { version }]): [string, string] => [source, version]).sort();
}

export async function version(cli: Invocation): Promise<void> {
  const { terminal, flags } = cli;
  const platform = [process.platform, process.arch].map((name) => GO_NAMES[name] ?? name).join("_");
  const providers = await selections(cli);
  if (flags.bool("json")) {
    const document = {
      terraform_version: LANGUAGE_VERSION,
      yuba_version: VERSION,
      platform,
      provider_selections: Object.fromEntries(providers),
    };
    return terminal.print(JSON.stringify(document, null, 2));
  }
  terminal.print(`${PHRASES.version}${LANGUAGE_VERSION} (Yuba ${VERSION})`);
  terminal.print(`on ${platform}`);
  for (const [source, selected] of providers) terminal.print(`+ provider ${source} v${selected}`);
}
