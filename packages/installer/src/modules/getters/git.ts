import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { percentDecoded } from "@yuba/net";
import { statOf } from "../../disk.js";
import { failAs } from "../../failure.js";
import { traced } from "../../net/http.js";
import type { Environment } from "../../options.js";
import { run } from "../../run.js";
import type { Getter, Getting } from "./getter.js";

/** Git sets these for its hooks, where they would turn every command on the user's own repository. */
const REPOSITORY_VARIABLES = /^GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|OBJECT_DIRECTORY|PREFIX)$/;

export const getGit: Getter = async (getting) => {
  const { url, into, options } = getting;
  const [repository = ""] = url.split("?");
  // Unlike in a form, a plus sign here is itself: tags and base64 both have them.
  const parameters = new URLSearchParams(url.slice(repository.length).replaceAll("+", "%2B"));
  const [ref, depth, key] = ["ref", "depth", "sshkey"].map((name) => parameters.get(name) ?? "") as [
    string,
    string,
    string,
  ];
  checkRepository(repository);
  if (/^-|\p{Cc}/u.test(ref))
    failAs("invalid-input", "Invalid module source", "The ref must name a branch, a tag or a commit.");
  if (!/^\d*$/.test(depth)) failAs("invalid-input", "Invalid module source", "The depth must be a whole number.");
  for (const name of ["ref", "depth", "sshkey"]) parameters.delete(name);
  const remote = repository + (parameters.size > 0 ? `?${parameters.toString()}` : "");

  const env = await environment(getting, key);
  const git = (directory: string, ...args: string[]): Promise<string> =>
    run("git", args, { ...options, directory, env });
  const shallow = Number(depth) > 0 ? [`--depth=${depth}`] : [];
  const request = { kind: "git", method: "clone", url: repository.replace(/\/\/[^/]*@/, "//") } as const;
  await traced(options, request, async () => {
    if (ref && shallow.length > 0) {
      // A shallow clone can start only from a branch or tag, but a fetch takes a commit too.
      await git(options.directory, "init", "--quiet", "--", into);
      await git(into, "remote", "add", "--", "origin", remote);
      await git(into, "fetch", "--quiet", ...shallow, "--", "origin", ref);
      await git(into, "checkout", "--quiet", "FETCH_HEAD", "--");
    } else {
      await git(options.directory, "clone", "--quiet", "--origin=origin", ...shallow, "--", remote, into);
      if (ref) await git(into, "checkout", "--quiet", ref, "--");
    }
    if (statOf(join(into, ".gitmodules"))) await git(into, "submodule", "update", "--init", "--recursive", ...shallow);
  });
  return undefined;
};

/** Refuses what git or ssh would read as an option, and the transports that run a command. */
function checkRepository(repository: string): void {
  const [, scheme, authority = ""] = /^((?:codecommit::)?[a-z][\w+.-]*):\/\/([^/]*)/i.exec(repository) ?? [];
  if (
    !scheme ||
    /^(ext|fd)$/i.test(scheme) ||
    /(^|@)\[?-/.test(percentDecoded(authority)) ||
    /\p{Cc}/u.test(repository)
  ) {
    failAs(
      "invalid-input",
      "Invalid module source",
      "A git source must be a URL such as https://HOST/PATH or ssh://USER@HOST/PATH.",
    );
  }
}

async function environment({ options, staging }: Getting, key: string): Promise<Environment> {
  const env = Object.fromEntries(Object.entries(options.env).filter(([name]) => !REPOSITORY_VARIABLES.test(name)));
  if (!key) return env;
  const file = join(staging, "ssh-key");
  await writeFile(file, Buffer.from(key, "base64"), { mode: 0o600 });
  // Git gives this to a shell, so the path goes by way of a variable.
  return { ...env, YUBA_SSH_KEY: file, GIT_SSH_COMMAND: `${env.GIT_SSH_COMMAND || "ssh"} -i "$YUBA_SSH_KEY"` };
}
