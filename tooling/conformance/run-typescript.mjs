// Runs a TypeScript program, which Node.js 20 cannot: node run-typescript.mjs FILE [ARGUMENT...]
// It is compiled in memory, so runs side by side share no file. Every module sees FILE's folder as __dirname.
import { createRequire } from "node:module";
import { dirname, resolve } from "node:path";
import { compileFunction } from "node:vm";
import { buildSync } from "esbuild";

process.argv.splice(1, 1);
const file = resolve(process.argv[1]);
const { outputFiles } = buildSync({
  entryPoints: [file],
  bundle: true,
  platform: "node",
  target: "node20",
  write: false,
});
compileFunction(outputFiles[0].text, ["require", "__dirname"], { filename: file })(createRequire(file), dirname(file));
