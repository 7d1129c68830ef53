// All that needs outside programs, one part after another. A part that fails does not stop the rest.
import { spawnSync } from "node:child_process";
import { existsSync, readdirSync } from "node:fs";
import { delimiter, join } from "node:path";
import { parseArgs } from "node:util";
import { messageOf } from "./command.js";
import { peersHome, repository, suite } from "./paths.js";
import { installEverything } from "./peers/command.js";
import { NEWEST_NODE } from "./peers/npm.js";

const SUITES = [["scenarios", "--full"], ["scenarios", "--interleave"], ["faults"], ["stacks"]];
const SAMPLE = ["providers", "secrets", "state"];

/** The workspaces that have a `*.peers.test.ts`. */
function workspacesWithPeerTests(): string[] {
  const inside = (parent: string): string[] => readdirSync(join(repository, parent)).map((name) => `${parent}/${name}`);
  return ["packages", "tooling"].flatMap(inside).filter((workspace) => {
    const tests = join(repository, workspace, "test");
    return (
      existsSync(tests) &&
      readdirSync(tests, { recursive: true, encoding: "utf8" }).some((name) => name.endsWith(".peers.test.ts"))
    );
  });
}

function node(workspace: string, args: readonly string[], PATH = process.env.PATH): boolean {
  const env = { ...process.env, PATH, YUBA_TEST_SUITE: "peers", YUBA_PEERS: peersHome };
  return spawnSync(process.execPath, args, { cwd: join(repository, workspace), env, stdio: "inherit" }).status === 0;
}

export async function everything(args: string[]): Promise<boolean> {
  parseArgs({ args });
  const results: { passed: boolean; line: string }[] = [];
  const part = (title: string, run: () => boolean): void => {
    console.log(`\n== ${title}`);
    const began = performance.now();
    let passed = false;
    try {
      passed = run();
    } catch (error) {
      console.error(messageOf(error));
    }
    results.push({
      passed,
      line: `${passed ? "ok  " : "FAIL"} ${title} (${Math.round((performance.now() - began) / 1000)} s)`,
    });
  };

  part("install the peers", installEverything);
  const jest = join(repository, "node_modules/jest/bin/jest.js");
  for (const workspace of workspacesWithPeerTests())
    part(workspace, () => node(workspace, [jest, "--passWithNoTests=false"]));
  const conformance = [join(suite, "run-typescript.mjs"), join(suite, "src/main.ts")];
  for (const words of SUITES) part(words.join(" "), () => node(".", [...conformance, ...words]));
  const newest = `${join(peersHome, "newest/node_modules/.bin")}${delimiter}${process.env.PATH}`;
  part(`a sample of the scenarios on Node.js ${NEWEST_NODE}`, () =>
    node(".", [...conformance, "scenarios", ...SAMPLE], newest),
  );

  console.log(["", ...results.map(({ line }) => line)].join("\n"));
  return results.every(({ passed }) => passed);
}
