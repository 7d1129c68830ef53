// Compiles browser/ into src/assets.generated.ts, so that nothing else needs a build step or the DOM's types.
// With --check it only says whether that file is current.
import { readFileSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { buildSync } from "esbuild";

const path = (name) => fileURLToPath(new URL(`../${name}`, import.meta.url));
const compile = (name) =>
  buildSync({ entryPoints: [path(name)], bundle: true, minify: true, target: "es2023", write: false }).outputFiles[0]
    .text;
const constant = (name, text) => `// prettier-ignore\nexport const ${name}: string = ${JSON.stringify(text)};\n`;

const target = path("src/assets.generated.ts");
const text = [
  "// Made from browser/ by `npm run assets -w @yuba/viewer`. Do not edit.\n",
  constant("SCRIPT", compile("browser/main.ts")),
  constant("STYLE", compile("browser/style.css")),
].join("\n");

if (!process.argv.includes("--check")) writeFileSync(target, text);
else if (readFileSync(target, "utf8").replaceAll("\r\n", "\n") !== text) {
  console.error("The viewer's compiled assets are stale. Run: npm run assets -w @yuba/viewer");
  process.exitCode = 1;
}
