import { existsSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { coerceValue } from "@yuba/providers";
import { fromPlain } from "@yuba/values";
import { pluginFactory } from "../src/index.js";

const [folders, providers] = [[], []];
afterEach(() => Promise.all(providers.splice(0).map((provider) => provider.close())));
afterAll(() => folders.forEach((each) => rmSync(each, { recursive: true, force: true })));

export function folder() {
  folders.push(mkdtempSync(join(tmpdir(), "plugins-")));
  return folders.at(-1);
}

/** A factory whose providers are closed after the test. */
export function factoryOf(executable, options = {}) {
  const env = { PATH: process.env.PATH, ...options.env };
  const factory = pluginFactory({ executable, name: "example.test/yuba/test", cwd: tmpdir(), ...options, env });
  return () => {
    providers.push(factory());
    return providers.at(-1);
  };
}

export const valueOf = (block, plain) => coerceValue(fromPlain(plain), block).value;
export const linesOf = (path) => (existsSync(path) ? readFileSync(path, "utf8").trim().split("\n") : []);

export async function eventually(condition) {
  while (!condition()) await new Promise((resolve) => setTimeout(resolve, 20));
}
