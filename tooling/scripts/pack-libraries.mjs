// Run in a package after tsc. Puts its `packedDependencies` into dist/libraries, and points dist at them.
// It also lets a user's bundler pass over the optional peers that are not installed.
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { posix, resolve, sep } from "node:path";
import { packageOf, packedRequire, packLibraries } from "./libraries.mjs";

const { packedDependencies = [], peerDependencies = {} } = JSON.parse(readFileSync("package.json", "utf8"));
const specifiers = [];
for (const name of readdirSync("dist", { recursive: true })) {
  const path = posix.join("dist", name.replaceAll(sep, "/"));
  if (!path.endsWith(".js") || path.startsWith("dist/libraries/")) continue;
  const folder = `./${posix.relative(posix.dirname(path), "dist/libraries")}`;
  const text = readFileSync(path, "utf8").replace(/\brequire\("([^".][^"]*)"\)/g, (call, specifier) => {
    // To a bundler, a require inside a try is optional.
    if (packageOf(specifier) in peerDependencies)
      return `(() => { try { return ${call}; } catch (absent) { throw absent; } })()`;
    if (!packedDependencies.includes(packageOf(specifier))) return call;
    specifiers.push(specifier);
    return packedRequire(specifier, folder);
  });
  writeFileSync(path, text);
}
if (specifiers.length > 0) await packLibraries(specifiers, resolve("dist/libraries"), resolve("."));
