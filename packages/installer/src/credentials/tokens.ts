import { join } from "node:path";
import { userPluginDirectories } from "../cli-config/paths.js";
import { namesIn } from "../disk.js";
import { fail } from "../failure.js";
import { normalHostname } from "../hostname.js";
import type { Environment, InstallOptions } from "../options.js";
import { currentPlatform } from "../providers/layout.js";
import { run } from "../run.js";

/** A host's token: from `TF_TOKEN_*`, else the CLI configuration, else the credentials helper. */
export async function tokenFor(host: string, options: InstallOptions): Promise<string | undefined> {
  const known = fromEnvironment(host, options.env) ?? options.cliConfig.credentials.get(host)?.token;
  if (known !== undefined || !options.cliConfig.credentialsHelper) return known;
  const answer = await askHelper("get", host, options);
  try {
    const { token } = JSON.parse(answer) as { token?: unknown };
    return typeof token === "string" ? token : undefined;
  } catch {
    return fail("Credentials helper failed", `Its answer for ${host} is not a JSON object.`);
  }
}

/** In a variable's name, `_` stands for a dot and `__` for a dash. */
function fromEnvironment(host: string, env: Environment): string | undefined {
  const hostIn = (name: string): string | undefined =>
    normalHostname(name.slice("TF_TOKEN_".length).replaceAll("__", "-").replaceAll("_", "."));
  return Object.entries(env).find(
    ([name, token]) => token && name.startsWith("TF_TOKEN_") && hostIn(name) === host,
  )?.[1];
}

export function askHelper(
  verb: "get" | "store" | "forget",
  host: string,
  options: InstallOptions,
  input?: string,
): Promise<string> {
  const { name, args } = options.cliConfig.credentialsHelper!;
  const wanted = `terraform-credentials-${name}`;
  const folders = userPluginDirectories(options).flatMap((folder) => [folder, join(folder, currentPlatform())]);
  const [program] = folders.flatMap((folder) =>
    namesIn(folder)
      .filter((file) => file.replace(/(_v\d.*|\.exe)$/, "") === wanted)
      .sort((a, b) => b.localeCompare(a, "en", { numeric: true }))
      .map((file) => join(folder, file)),
  );
  if (!program) fail("Credentials helper not found", `There is no ${wanted} in ${folders.join(" or ")}.`);
  return run(program, [...args, verb, host], { ...options, input });
}
