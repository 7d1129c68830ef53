import { chmodSync, cpSync, mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { buildSync } from "esbuild";
import { firstRequest, SDK_USERS } from "./sdks.js";
import { emptyProject, installedIn, names, npmInstall, readJson, root, run, scratch } from "./tools.js";

const tarballs = scratch();
const packed = JSON.parse(
  run(root, "npm", "pack", "--json", "--ignore-scripts", "--workspace=packages", `--pack-destination=${tarballs}`),
);
const specs = Object.fromEntries(packed.map(({ name, filename }) => [name, `file:${join(tarballs, filename)}`]));

/** Only these and what they depend on are installed. The overrides stand in for a registry. */
function projectWith(wanted) {
  const directory = emptyProject({
    dependencies: Object.fromEntries(wanted.map((name) => [name, specs[name]])),
    overrides: specs,
  });
  npmInstall(directory, "--ignore-scripts");
  return directory;
}

const exampleIn = (path) => /```js\n([^]*?)```/.exec(readFileSync(join(root, path), "utf8"))[1];

function runExample(directory, code) {
  writeFileSync(join(directory, "example.mjs"), code);
  return run(directory, "node", "example.mjs");
}

it.each(names)("@yuba/%s says what it is, where it runs and how it is licensed", (folder) => {
  expect(readJson(root, "packages", folder, "package.json")).toMatchObject({
    description: expect.stringMatching(/\w/),
    engines: { node: ">=20" },
    license: "MPL-2.0",
  });
  expect(packed.find(({ name }) => name === `@yuba/${folder}`).files.map(({ path }) => path)).toContain("LICENSE");
});

it.each(names)("@yuba/%s works by itself from import and require, with types", (folder) => {
  const name = `@yuba/${folder}`;
  const directory = projectWith([name]);
  const listed = (module) =>
    `console.log(Object.keys(${module}).filter((key) => !/^(default|__esModule|module.exports)$/.test(key)).sort().join())`;
  const required = run(directory, "node", "--eval", listed(`require("${name}")`));
  expect(required.trim()).not.toBe("");
  expect(run(directory, "node", "--input-type=module", "--eval", listed(`await import("${name}")`))).toBe(required);

  const use = `import { ${required.trim()} } from "${name}";\nexport default [${required.trim()}];\n`;
  for (const file of ["use.mts", "use.cts"]) writeFileSync(join(directory, file), use);
  const typeRoots = [join(root, "node_modules/@types")];
  const compilerOptions = {
    strict: true,
    noEmit: true,
    module: "node16",
    lib: ["es2023"],
    types: ["node"],
    typeRoots,
    skipDefaultLibCheck: true,
  };
  writeFileSync(join(directory, "tsconfig.json"), JSON.stringify({ compilerOptions, files: ["use.mts", "use.cts"] }));
  run(directory, "node", join(root, "node_modules/typescript/bin/tsc"));
});

const FORMATS = {
  cjs: { format: "cjs" },
  mjs: {
    format: "esm",
    banner: { js: 'const require = (await import("node:module")).createRequire(import.meta.url);' },
  },
};

describe("the engine by itself", () => {
  let project;
  beforeAll(() => {
    project = projectWith(["@yuba/engine"]);
    const program = `const { Engine } = require("@yuba/engine");
      new Engine({ directory: process.cwd(), env: process.env }).init().then(({ diagnostics }) => console.log(diagnostics[0].detail));`;
    writeFileSync(join(project, "init.cjs"), program);
  });
  const init = (configuration) => firstRequest(configuration, "node", join(project, "init.cjs"));

  it("is under 25 MB and 60 packages", () => {
    const { megabytes, packages } = installedIn(project);
    expect(megabytes).toBeLessThan(25);
    expect(packages).toBeLessThan(60);
  });

  it.each(Object.entries(FORMATS))("bundles with esbuild as %s, and runs with only its addon", (name, format) => {
    const home = scratch();
    const [entry, addon] = [join(project, "bundled.mjs"), "node_modules/fs-native-extensions"];
    cpSync(join(__dirname, "bundled.mjs"), entry);
    const outfile = join(home, `program.${name}`);
    const { warnings } = buildSync({ entryPoints: [entry], outfile, bundle: true, platform: "node", ...format });
    expect(warnings).toEqual([]);
    const platform = `${process.platform}_${process.arch === "x64" ? "amd64" : process.arch}`;
    const plugin = join(home, "mirror/example.com/yuba/files/1.0.0", platform, "terraform-provider-files.cjs");
    const entryPoints = [join(root, "examples/files-provider/plugin.mjs")];
    buildSync({ entryPoints, outfile: plugin, bundle: true, platform: "node", conditions: ["@yuba/source"] });
    chmodSync(plugin, 0o755);

    expect(() => run(scratch(), "node", outfile)).toThrow("npm install fs-native-extensions@");
    cpSync(join(project, addon), join(home, addon), { recursive: true });
    expect(run(home, "node", outfile).trim().split("\n")).toEqual(["not-initialized", "1 added", "missing-package"]);
    expect(readFileSync(join(home, "worker/note.txt"), "utf8")).toBe('"a": 1\n');
  });

  it("gives the line that installs each absent SDK, which is then enough", async () => {
    const wanted = [];
    for (const [, name, configuration] of SDK_USERS) {
      const [, line = ""] = /npm install (.*)/.exec((await init(configuration)).output) ?? [];
      expect(line).toContain(`${name}@`);
      wanted.push(...line.split(" "));
    }
    npmInstall(project, "--ignore-scripts", ...new Set(wanted));
    for (const [, , configuration, start] of SDK_USERS) expect((await init(configuration)).request).toMatch(start);
  });
});

describe("the command by itself", () => {
  let project;
  beforeAll(() => void (project = projectWith(["@yuba/cli"])));

  it("is under 60 MB", () => expect(installedIn(project).megabytes).toBeLessThan(60));

  it.each(SDK_USERS)("has what %s needs", async (_, __, configuration, start) => {
    expect((await firstRequest(configuration, join(project, "node_modules/.bin/yuba"), "init")).request).toMatch(start);
  });
});

describe("with every package installed", () => {
  let project;
  beforeAll(() => {
    project = projectWith(Object.keys(specs));
    cpSync(join(root, "examples"), project, {
      recursive: true,
      filter: (path) => !/terraform\.(tfstate|d)|\/\.terraform|\/site$/.test(path),
    });
  });
  const inProject = () => mkdtempSync(join(project, "example-"));
  const example = (...args) => run(project, "node", ...args);

  it.each(["README.md", ...names.map((name) => `packages/${name}/README.md`)])("the example in %s runs", (path) => {
    expect(runExample(inProject(), exampleIn(path)).trim()).not.toBe("");
  });

  it("the command of @yuba/cli applies a configuration", () => {
    const yuba = (...args) => run(join(project, "hello"), join(project, "node_modules/.bin/yuba"), ...args);
    yuba("init");
    expect(yuba("apply", "-auto-approve")).toContain("Hello, Yuba!");
  });

  it("the provider example writes files", () => {
    expect(example("files-provider/apply.mjs")).toContain("3 to add");
    expect(readFileSync(join(project, "files-provider/site/index.html"), "utf8")).toBe("<p>Hello, world!</p>\n");
  });

  it("the service plans, is restarted, and applies what is approved in a worker", () => {
    const lines = example("per-customer/demo.mjs");
    expect(lines).toMatch(/^east: 422 invalid-input$/m);
    expect(lines).toMatch(/^south: planned create terraform_data.server\[0\], .*server\[2\]$/m);
    expect(lines).toMatch(/^south: complete create terraform_data.server\[2\]$/m);
    expect(lines).toMatch(/^south: applied .*"token":\{"sensitive":true\}/m);
    expect(lines).toMatch(/^south: failed stale-plan$/m);
    expect(lines).toMatch(/^south: applied .*"destroyed":1.*\["south-0","south-1"\]/m);
    expect(lines).toMatch(/^north: applied .*"destroyed":1/m);
    expect(lines).not.toContain("token-of");
  });

  it("the policy vetoes a plan", () => {
    expect(example("policy-check/check.mjs")).toMatch(
      /15: applied\n.*would be destroyed\n.*no owner\nversion 16: vetoed/,
    );
  });

  it("the script changes one version and nothing else", () => {
    const path = join(project, "bump-modules/sample/main.tf");
    const before = readFileSync(path, "utf8");
    example("bump-modules/bump.mjs", "bump-modules/sample", "example/network/aws", "9.0.0");
    expect(readFileSync(path, "utf8")).toBe(before.replace(/version = "[\d.]+"/, 'version = "9.0.0"'));
  });
});
