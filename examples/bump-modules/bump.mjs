// Sets the version of every call of one module, in place. Comments and layout stay as they are.
//   node bump.mjs FOLDER SOURCE VERSION
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { evaluate, parse, setAttribute } from "@yuba/hcl";
import { renderDiagnostics } from "@yuba/render";
import { fromPlain } from "@yuba/values";

const [folder, source, version] = process.argv.slice(2);
if (!version) {
  console.error("Usage: node bump.mjs FOLDER SOURCE VERSION");
  process.exit(2);
}

for (const name of readdirSync(folder, { recursive: true })) {
  if (!/\.(tf|tofu)$/.test(name) || name.includes(".terraform")) continue;
  const path = join(folder, name);
  const original = readFileSync(path, "utf8");
  const { value: file, diagnostics } = parse(original, path);
  if (diagnostics.length > 0) {
    console.error(renderDiagnostics(diagnostics));
    process.exitCode = 1;
    continue;
  }
  let text = original;
  for (const { type, labels, body } of file.blocks) {
    const given = type === "module" && body.attributes.get("source");
    if (!given || evaluate(given.expression).value.value !== source) continue;
    text = setAttribute(text, [[type, ...labels]], "version", fromPlain(version)).value;
    console.log(`${path}: module.${labels[0]} is now at ${version}`);
  }
  if (text !== original) writeFileSync(path, text);
}
