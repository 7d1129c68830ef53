// Fails when a package imports against the layers, past another's entry point, without declaring it, or in a circle.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { isBuiltin } from "node:module";
import { dirname, join, relative, resolve, sep } from "node:path";
import typescript from "typescript";
import { circleProblems } from "./circles.mjs";
import { manifestOf, outsideLibraries, packageOf, uninstalledLibraries } from "./libraries.mjs";
import { root } from "./run.mjs";

/** A package imports only from earlier rows. docs/architecture.md says what each is for. */
const ROWS = [
  ["diagnostics", "dag", "paths", "values"],
  ["hcl", "net"],
  ["addresses", "functions"],
  ["execgraph", "config", "providers", "state"],
  ["evaluator", "lifecycle", "plans", "plugins", "builtin", "installer", "backends", "encryption", "provisioners"],
  ["planning", "applying", "render", "provider-sdk"],
  ["engine"],
  ["roots", "testing", "viewer"],
  ["cli"],
];

/** These run in a browser. */
const PORTABLE = new Set(["diagnostics", "dag", "values", "hcl", "addresses", "execgraph"]);

const packages = resolve(process.argv[2] ?? join(root, "packages"));
const rowOf = (name) => ROWS.findIndex((row) => row.includes(name));

function importsIn(folder) {
  const names = existsSync(folder)
    ? readdirSync(folder, { recursive: true }).filter((name) => /\.[cm]?[jt]s$/.test(name))
    : [];
  return names.flatMap((name) => {
    const file = join(folder, name);
    const { importedFiles } = typescript.preProcessFile(readFileSync(file, "utf8"), true, true);
    return importedFiles.map(({ fileName }) => ({ file, specifier: fileName }));
  });
}

/** What is wrong with reaching for this from anywhere in a package, its tests included. */
function trespass(name, { file, specifier }) {
  const outside =
    specifier.startsWith(".") && !resolve(dirname(file), specifier).startsWith(join(packages, name) + sep);
  if (outside) return "leaves its package";
  return specifier.startsWith("@yuba/") && specifier !== packageOf(specifier) ? "goes past an entry point" : undefined;
}

function layering(name, declared, { specifier }) {
  if (specifier.startsWith(".")) return undefined;
  if (isBuiltin(specifier))
    return PORTABLE.has(name) ? "uses Node.js, but the package must run in a browser" : undefined;
  const other = /^@yuba\/([^/]+)/.exec(specifier)?.[1];
  if (other && !(rowOf(other) >= 0 && rowOf(other) < rowOf(name))) return "is not from an earlier layer";
  return declared.includes(packageOf(specifier)) ? undefined : "is not among the package's dependencies";
}

/** What each source file imports from its own package, types included, by paths within `src`. */
function importsWithin(name, source) {
  const within = (path) =>
    relative(join(packages, name, "src"), path)
      .replaceAll(sep, "/")
      .replace(/\.js$/, ".ts");
  const imports = new Map(source.map(({ file }) => [within(file), []]));
  for (const { file, specifier } of source)
    if (specifier.startsWith(".")) imports.get(within(file)).push(within(resolve(dirname(file), specifier)));
  return imports;
}

function problemsIn(name) {
  if (rowOf(name) < 0) return [`${name}: has no layer in tooling/scripts/layers.mjs`];
  const manifest = JSON.parse(readFileSync(join(packages, name, "package.json"), "utf8"));
  const declared = [...Object.keys(manifest.dependencies ?? {}), ...uninstalledLibraries(manifest)];
  const [source, tests] = ["src", "test"].map((folder) => importsIn(join(packages, name, folder)));
  const describe = (found, problem) =>
    problem ? `${relative(packages, found.file)}: "${found.specifier}" ${problem}` : [];
  const unused = declared.filter(
    (other) => other.startsWith("@yuba/") && !source.some(({ specifier }) => specifier === other),
  );
  return [
    ...source.flatMap((found) => describe(found, trespass(name, found) ?? layering(name, declared, found))),
    ...tests.flatMap((found) => describe(found, trespass(name, found))),
    ...unused.map((other) => `${name}: depends on ${other} but never imports it`),
    ...circleProblems(name, importsWithin(name, source)),
  ];
}

/** The CLI's package and the root's both carry the bundle, so each must declare what the bundle leaves outside. */
function missingLibraries(folder) {
  const { dependencies } = manifestOf(folder);
  return Object.entries(outsideLibraries())
    .filter(([name]) => !dependencies[name])
    .map(([name, range]) => `${folder}/package.json: the bundle needs ${name}@${range} among its dependencies`);
}

const names = readdirSync(packages);
const problems = [
  ...names.flatMap(problemsIn),
  ...(process.argv[2] ? [] : ["packages/cli", "."].flatMap(missingLibraries)),
];
console.log([...problems, `layers: ${names.length} packages, ${problems.length} problems`].join("\n"));
process.exitCode = problems.length > 0 ? 1 : 0;
