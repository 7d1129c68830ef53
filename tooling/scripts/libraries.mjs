import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";
import { root } from "./run.mjs";

/** Nearly every command loads these, and from the bundle they come already compiled. */
const BUNDLED = ["@grpc/grpc-js", "agent-base", "crc-32", "valibot"];

export const manifestOf = (folder) => JSON.parse(readFileSync(join(root, folder, "package.json"), "utf8"));

const manifests = () => readdirSync(join(root, "packages")).map((name) => manifestOf(`packages/${name}`));

export const packageOf = (specifier) => /^(@[^/]+\/)?[^/]+/.exec(specifier)[0];

/** What a package uses but does not make its users install: the libraries that it packs, and the vendors' SDKs. */
export const uninstalledLibraries = ({ packedDependencies = [], peerDependencies = {} }) => [
  ...packedDependencies,
  ...Object.keys(peerDependencies),
];

/** What the CLI's bundle leaves to be installed, with ranges. They are small, and few commands need them. */
export function outsideLibraries() {
  const all = manifests().flatMap(({ dependencies = {} }) => Object.entries(dependencies));
  return Object.fromEntries(all.filter(([name]) => !name.startsWith("@yuba/") && !BUNDLED.includes(name)).sort());
}

/** What the CLI carries packed beside its bundle. As published, these take ten times the room. */
export const packedLibraries = () =>
  manifests()
    .flatMap(uninstalledLibraries)
    .filter((name) => !BUNDLED.includes(name));

/** One vendor's packages share a file, as they share most of their code. */
const fileOf = (specifier) => `${/^@?([^/]+)/.exec(specifier)[1]}.js`;

/** The expression that stands for `require(specifier)`, given the path to the folder that `packLibraries` filled. */
export const packedRequire = (specifier, folder) => `require("${folder}/${fileOf(specifier)}")["${specifier}"]()`;

/** What gRPC's debugging service needs, and the native code that ssh2 tries for and does without. No bundler could take them. */
const leftOut = {
  name: "left-out",
  setup({ onResolve, onLoad }) {
    onResolve({ filter: /^@grpc\/proto-loader$|^cpu-features$|\.node$/ }, ({ path }) => ({
      path,
      namespace: "left-out",
    }));
    onLoad({ filter: /./, namespace: "left-out" }, () => ({
      contents: 'module.exports = {}; throw new Error("This part of the library was left out.");',
    }));
  },
};

/** Fills a folder with the code that these specifiers reach, each loaded when it is asked for, and with its licences. */
export async function packLibraries(specifiers, folder, resolveDir) {
  // Packing takes seconds, and its result changes only with these.
  const inputs = ["package-lock.json", "tooling/scripts/libraries.mjs"].map((path) => readFileSync(join(root, path)));
  const digest = createHash("sha256")
    .update([...inputs, ...specifiers.toSorted()].join("\n"))
    .digest("hex");
  const stamp = join(folder, `${digest.slice(0, 16)}.stamp`);
  if (existsSync(stamp)) return;
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder, { recursive: true });
  const packing = [...new Set(specifiers.map(fileOf))].map(async (file) => {
    const members = [...new Set(specifiers)].filter((one) => fileOf(one) === file).sort();
    const { metafile } = await build({
      stdin: { contents: members.map((one) => `exports["${one}"] = () => require("${one}");`).join("\n"), resolveDir },
      outfile: join(folder, file),
      absWorkingDir: root,
      bundle: true,
      platform: "node",
      target: "node20",
      supported: { "dynamic-import": false },
      // PostgreSQL's other driver, which is never asked for.
      external: ["pg-native"],
      plugins: [leftOut],
      minifyWhitespace: true,
      minifySyntax: true,
      metafile: true,
      logLevel: "error",
    });
    return Object.keys(metafile.inputs);
  });
  writeFileSync(join(folder, "LICENSES.txt"), licencesOf((await Promise.all(packing)).flat()));
  writeFileSync(stamp, "");
}

function licencesOf(inputs) {
  const homes = new Set(inputs.flatMap((path) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path) ?? []));
  const notices = [...homes].sort().map((home) => {
    const { name, version, license } = manifestOf(home);
    const files = readdirSync(join(root, home)).filter((file) => /^(licen[cs]e|notice|copying)/i.test(file));
    const texts = files.map((file) => readFileSync(join(root, home, file), "utf8"));
    return [`== ${name} ${version} (${license}), whose source is that package on npm ==`, ...texts].join("\n\n");
  });
  return notices.join("\n\n");
}
