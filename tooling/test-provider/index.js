const { mkdirSync, writeFileSync } = require("node:fs");
const { join } = require("node:path");
const { buildSync } = require("esbuild");

const SOURCE = "example.test/yuba/test";
let bundle;

/** Writes the provider into a directory as one self-contained executable, and gives its path. */
function writeTestProvider(directory, { protocol = 6, name = "terraform-provider-test" } = {}) {
  bundle ??= buildSync({
    entryPoints: [join(__dirname, "src/main.ts")],
    bundle: true,
    write: false,
    platform: "node",
    conditions: ["@yuba/source"],
  }).outputFiles[0].text;
  const executable = join(directory, name);
  mkdirSync(directory, { recursive: true });
  const head = `#!${process.execPath}\nprocess.env.TEST_PROVIDER_PROTOCOL ??= "${protocol}";\n`;
  writeFileSync(executable, head + bundle, { mode: 0o755 });
  return executable;
}

/** Lays out a filesystem mirror with the provider in it, and gives the path of a CLI configuration that names it. */
function writeTestMirror(directory, { protocol, version = "1.0.0" } = {}) {
  const platform = `${process.platform}_${process.arch === "x64" ? "amd64" : process.arch}`;
  const folder = join(directory, SOURCE, version, platform);
  writeTestProvider(folder, { protocol, name: `terraform-provider-test_v${version}` });
  const path = join(directory, "cli.tfrc");
  writeFileSync(
    path,
    `provider_installation {\n  filesystem_mirror {\n    path = ${JSON.stringify(directory)}\n  }\n}\n`,
  );
  return path;
}

module.exports = { SOURCE, writeTestMirror, writeTestProvider };
