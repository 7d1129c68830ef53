import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { diskFiles, loadConfiguration, type ModuleResolver } from "@yuba/config";
import type { Diagnostic } from "@yuba/diagnostics";
import { loadCliConfig, moduleInstaller, type InstallEvent, type ModuleInstallOptions } from "../../src/index.js";

const made: string[] = [];
afterAll(() => made.forEach((path) => rmSync(path, { recursive: true, force: true })));

export function write(root: string, files: Record<string, string | Buffer>) {
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(root, name)), { recursive: true });
    writeFileSync(join(root, name), content, { mode: 0o755 });
  }
  return root;
}

export function folder(files: Record<string, string | Buffer> = {}) {
  made.push(realpathSync(mkdtempSync(join(tmpdir(), "yuba-installer-"))));
  return write(made.at(-1)!, files);
}

export const read = (...path: string[]) => readFileSync(join(...path), "utf8");

/** A fresh working directory and home, with `rc` as the CLI configuration. */
export async function workspace({ rc = "", env = {}, files = {}, home = {} } = {}) {
  const directory = folder(files);
  const place = {
    directory,
    dataDirectory: join(directory, ".terraform"),
    homeDirectory: folder({ ".tofurc": rc, ...home }),
    env: { PATH: process.env.PATH, XDG_DATA_DIRS: directory, TF_REGISTRY_DISCOVERY_RETRY: "0", ...env },
  };
  const { value: cliConfig, diagnostics } = await loadCliConfig(place);
  expect(diagnostics).toEqual([]);
  const events: InstallEvent[] = [];
  return { ...place, cliConfig, events, onEvent: (event: InstallEvent) => void events.push(event) };
}

export const needs = (wanted: Record<string, string>) => ({
  requirements: new Map(
    Object.entries(wanted).map(([source, constraint]) => [source, constraint ? [{ constraint }] : []]),
  ),
});

export const errors = ({ diagnostics }: { diagnostics: readonly Diagnostic[] }) =>
  diagnostics.filter(({ severity }) => severity === "error").map(({ summary }) => summary);

export function load(directory: string, resolver: ModuleResolver) {
  const variable = () => ({ value: undefined, diagnostics: [] });
  const early = { functions: new Map(), workspace: "default", cwd: directory, variable };
  return loadConfiguration({ files: diskFiles(directory), resolver, early });
}

export async function getModules(options: ModuleInstallOptions) {
  const installer = moduleInstaller(options);
  const result = await load(options.directory, installer.resolver);
  await installer.finish();
  return result;
}
