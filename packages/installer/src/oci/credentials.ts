import { join } from "node:path";
import { DiagnosticError } from "@yuba/diagnostics";
import type { OciLogin } from "../cli-config/model.js";
import { homeOf } from "../cli-config/paths.js";
import { readText } from "../disk.js";
import { fail } from "../failure.js";
import { fieldsOf } from "../net/http.js";
import type { InstallOptions } from "../options.js";
import { run } from "../run.js";
import type { RepositoryAddress } from "./address.js";

/** A host with any start of a repository's name, or "" for all, and how to sign in there. */
type Rule = readonly [scope: string, login: OciLogin];

/** The login whose scope fits best. Of equals the first wins, and the CLI configuration comes before Docker's files. */
export async function loginFor({ host, name }: RepositoryAddress, options: InstallOptions): Promise<OciLogin> {
  const { logins = [], helper, files = usualFiles(options) } = options.cliConfig.oci ?? {};
  const rules: Rule[] = [...logins, ...(helper ? [["", { helper }] as const] : []), ...files.flatMap(rulesIn)];
  const [[, login] = ["", {}]] = rules
    .filter(([scope]) => scope === "" || `${host}/${name}/`.startsWith(`${scope}/`))
    .sort(([a], [b]) => b.length - a.length);
  return login.helper ? askHelper(login.helper, host, options) : login;
}

function usualFiles(options: InstallOptions): string[] {
  const [home, { XDG_RUNTIME_DIR, XDG_CONFIG_HOME }] = [homeOf(options), options.env];
  const containers = [XDG_RUNTIME_DIR, XDG_CONFIG_HOME || (home && join(home, ".config"))];
  return [
    ...containers.flatMap((folder) => (folder ? join(folder, "containers/auth.json") : [])),
    ...(home ? [join(home, ".docker/config.json"), join(home, ".dockercfg")] : []),
  ];
}

function parsed(text: string, what: string): Record<string, unknown> {
  try {
    return fieldsOf(JSON.parse(text.trim() || "{}"));
  } catch {
    return fail("Invalid OCI credentials", `${what} is not JSON.`);
  }
}

function rulesIn(file: string): Rule[] {
  const { auths, credHelpers, credsStore } = parsed(readText(file) ?? "", file);
  const stored = Object.entries(fieldsOf(auths)).flatMap(([scope, entry]): Rule[] => {
    const { auth, identitytoken } = fieldsOf(entry);
    if (typeof identitytoken === "string" && identitytoken) return [[scope, { refreshToken: identitytoken }]];
    if (typeof auth !== "string" || !auth) return [];
    const [username, ...password] = Buffer.from(auth, "base64").toString().split(":");
    return [[scope, { username, password: password.join(":") }]];
  });
  const helpers = [...Object.entries(fieldsOf(credHelpers)), ["", credsStore] as const];
  return [
    ...stored,
    ...helpers.flatMap(([scope, helper]): Rule[] =>
      helper && typeof helper === "string" ? [[scope, { helper }]] : [],
    ),
  ];
}

async function askHelper(helper: string, host: string, options: InstallOptions): Promise<OciLogin> {
  if (!/^[\w.-]+$/.test(helper))
    fail("Invalid OCI credentials", "A credentials helper is given by its name, with no path.");
  const program = `docker-credential-${helper}`;
  let answer: string;
  try {
    answer = await run(program, ["get"], { ...options, input: `https://${host}` });
  } catch (thrown) {
    // A helper fails when it has nothing for a host, and the repository may be public.
    if (thrown instanceof DiagnosticError && thrown.diagnostics[0]?.summary === "Program failed") return {};
    throw thrown;
  }
  const { Username, Secret } = parsed(answer, `The answer of ${program}`);
  if (typeof Username !== "string" || typeof Secret !== "string") return {};
  return Username === "<token>" ? { refreshToken: Secret } : { username: Username, password: Secret };
}
