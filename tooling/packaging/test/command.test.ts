import { cpSync } from "node:fs";
import { join } from "node:path";
import { emptyProject, freshRepository, installedIn, npmInstall, root, run, scratch } from "./tools.js";

const SOURCES = {
  "a tarball"() {
    const folder = scratch();
    return join(folder, JSON.parse(run(root, "npm", "pack", "--json", `--pack-destination=${folder}`))[0].filename);
  },
  "a git URL": () => `git+file://${freshRepository()}`,
};

describe.each(Object.keys(SOURCES))("the command installs from %s", (kind) => {
  let source;
  beforeAll(() => void (source = SOURCES[kind]()));

  function applyWith(yuba) {
    const directory = scratch();
    cpSync(join(root, "examples/hello"), directory, {
      recursive: true,
      filter: (path) => !/terraform\.tfstate|\/\.terraform/.test(path),
    });
    run(directory, yuba, "init");
    return run(directory, yuba, "apply", "-auto-approve");
  }

  it("into a project, in under 60 MB", () => {
    const project = emptyProject();
    npmInstall(project, source);
    expect(installedIn(project).megabytes).toBeLessThan(60);
    expect(applyWith(join(project, "node_modules/.bin/yuba"))).toContain("Hello, Yuba!");
  });

  it("globally", () => {
    const prefix = scratch();
    npmInstall(scratch(), "--global", `--prefix=${prefix}`, source);
    expect(applyWith(join(prefix, "bin/yuba"))).toContain("Hello, Yuba!");
  });
});
