import { spawnSync } from "node:child_process";
import {
  copyFileSync,
  existsSync,
  lstatSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";

export const root = resolve(__dirname, "../../..");
export const names = readdirSync(join(root, "packages"));
export const readJson = (...path) => JSON.parse(readFileSync(join(...path), "utf8"));

const home = realpathSync(mkdtempSync(join(tmpdir(), "yuba-packaging-")));
afterAll(() => rmSync(home, { recursive: true, force: true }));

export const scratch = () => mkdtempSync(join(home, "t"));

// What `npm run` tells its children would make them act on this checkout.
const env = Object.fromEntries(
  Object.entries(process.env).filter(
    ([name]) => !/^npm_(package|lifecycle|config_(local_prefix|workspace))|^INIT_CWD$/.test(name),
  ),
);

/** Standard output, of a program that must succeed. */
export function run(cwd, program, ...args) {
  const { status, stdout, stderr, error } = spawnSync(program, args, {
    cwd,
    env,
    encoding: "utf8",
    maxBuffer: 2 ** 28,
  });
  if (status !== 0)
    throw new Error(`${program} ${args.join(" ")} ended with ${status}:\n${error ?? ""}${stdout}${stderr}`);
  return stdout;
}

export const npmInstall = (cwd, ...args) =>
  run(cwd, "npm", "install", "--prefer-offline", "--no-audit", "--no-fund", ...args);

export function emptyProject(manifest = {}) {
  const directory = scratch();
  writeFileSync(join(directory, "package.json"), JSON.stringify({ private: true, ...manifest }));
  return directory;
}

/** The megabytes of the files that a project has installed, and how many packages they are. */
export function installedIn(project) {
  const folder = join(project, "node_modules");
  const paths = readdirSync(folder, { recursive: true }).map((path) => `node_modules/${path}`);
  const files = paths.map((path) => lstatSync(join(project, path))).filter((one) => one.isFile());
  return {
    megabytes: files.reduce((sum, { size }) => sum + size, 0) / 1e6,
    packages: paths.filter((path) => /node_modules\/(@[^/]+\/)?[^/]+\/package\.json$/.test(path)).length,
  };
}

/** A repository of the files that git tracks here, as they now are. */
export function freshRepository() {
  const directory = scratch();
  for (const path of run(root, "git", "ls-files", "-z", "--cached", "--others", "--exclude-standard")
    .split("\0")
    .filter(Boolean)) {
    mkdirSync(join(directory, path, ".."), { recursive: true });
    if (existsSync(join(root, path))) copyFileSync(join(root, path), join(directory, path));
  }
  run(directory, "git", "init", "--quiet", "--initial-branch=main");
  run(directory, "git", "add", ".");
  run(
    directory,
    "git",
    "-c",
    "user.name=test",
    "-c",
    "user.email=test@example.test",
    "commit",
    "--quiet",
    "--message=Copy",
  );
  return directory;
}
