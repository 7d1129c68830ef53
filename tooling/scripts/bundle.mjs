// Bundles the CLI straight from the sources. `--out DIR` makes a private copy, run as DIR/bin/yuba.js.
import { execFileSync } from "node:child_process";
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { build } from "esbuild";
import { outsideLibraries, packageOf, packedLibraries, packedRequire, packLibraries } from "./libraries.mjs";

const root = fileURLToPath(new URL("../..", import.meta.url));
const cli = join(root, "packages/cli");
const { out } = parseArgs({ options: { out: { type: "string" } } }).values;
const home = out ? resolve(out) : cli;

if (out) {
  mkdirSync(home, { recursive: true });
  cpSync(join(cli, "bin"), join(home, "bin"), { recursive: true });
  if (!existsSync(join(home, "node_modules"))) symlinkSync(join(root, "node_modules"), join(home, "node_modules"));
}

const [packed, specifiers] = [packedLibraries(), []];
const packedApart = {
  name: "packed-apart",
  setup({ onResolve, onLoad }) {
    onResolve({ filter: /^[@a-z][^:]*$/ }, ({ path }) =>
      packed.includes(packageOf(path)) ? { path, namespace: "packed" } : undefined,
    );
    onResolve({ filter: /./, namespace: "packed" }, ({ path }) => ({ path, external: true }));
    onLoad({ filter: /./, namespace: "packed" }, ({ path }) => {
      specifiers.push(path);
      return { contents: `module.exports = ${packedRequire(path, "./libraries")};` };
    });
  },
};

await build({
  entryPoints: { yuba: join(cli, "src/main.ts") },
  outdir: join(home, "bundle"),
  bundle: true,
  platform: "node",
  target: "node20",
  format: "cjs",
  supported: { "dynamic-import": false },
  conditions: ["@yuba/source"],
  // gRPC loads the latter only for its own debugging service.
  external: [...Object.keys(outsideLibraries()), "@grpc/proto-loader"],
  plugins: [packedApart],
  banner: { js: "(function (require) {" },
  footer: { js: "})" },
  minifyWhitespace: true,
  legalComments: "linked",
  logLevel: "warning",
});

await packLibraries(specifiers, join(home, "bundle/libraries"), root);

// It is read as one byte a character, which is quicker. Only in a regular expression does esbuild leave wider ones.
const text = readFileSync(join(home, "bundle/yuba.js"), "utf8");
const wide = text.search(/\P{ASCII}/u);
if (wide >= 0) throw new Error(`Write "${text[wide]}" as an escape, in: ${text.slice(wide - 40, wide + 40)}`);

for (const name of readdirSync(join(home, "bundle")))
  if (name.endsWith(".cache")) rmSync(join(home, "bundle", name), { force: true });
execFileSync(process.execPath, [join(home, "bin/yuba.js"), "version"]);
