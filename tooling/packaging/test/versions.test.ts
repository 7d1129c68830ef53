import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { satisfies } from "semver";
import { freshRepository, names, readJson, root, run } from "./tools.js";

it("changeset version moves a changed package's dependents and the command, and keeps every range true", () => {
  const directory = freshRepository();
  run(directory, "ln", "-s", join(root, "node_modules"), "node_modules");
  const manifests = () =>
    new Map(names.map((name) => [`@yuba/${name}`, readJson(directory, "packages", name, "package.json")]));
  const release = (changeset) => {
    writeFileSync(join(directory, ".changeset/probe.md"), `---\n${changeset}\n---\n\nA change.\n`);
    run(directory, "node", join(root, "node_modules/@changesets/cli/bin.js"), "version");
    const after = manifests();
    for (const { dependencies = {} } of after.values()) {
      for (const [name, range] of Object.entries(dependencies)) {
        if (after.has(name)) expect([name, satisfies(after.get(name).version, range)]).toEqual([name, true]);
      }
    }
    return after;
  };

  const first = release('"@yuba/dag": patch');
  expect([...first.values()].filter(({ version }) => version === "0.0.0")).toEqual([]);
  const second = release('"@yuba/planning": major');
  const moved = [...second.keys()].filter((name) => second.get(name).version !== first.get(name).version);
  expect(moved).toEqual(expect.arrayContaining(["@yuba/planning", "@yuba/engine"]));
  expect(moved).not.toContain("@yuba/hcl");

  // The command carries a copy of every layer, even of one that stays in range and that it does not name itself.
  const third = release('"@yuba/lifecycle": patch');
  expect(third.get("@yuba/cli").version).not.toBe(second.get("@yuba/cli").version);
});
