import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { abortAt, folder, run } from "./support.js";

test.each([
  [{ command: "echo a; echo; printf 'b\\r\\nc'" }, ["a", "", "b", "c"]],
  [{ command: "printf '\\303'; sleep 0.1; printf '\\251\\n'" }, ["é"]],
  [{ command: "echo 1 > /dev/stderr; sleep 0.1; echo 2 > /dev/stdout" }, ["1", "2"]],
  [{ command: "cat; echo no input" }, ["no input"]],
  [
    { command: 'echo "$A/$B/${C-unset}/${HOME-unset}"', environment: { A: "$(x) y", C: null } },
    ["$(x) y/given/unset/unset"],
  ],
  [{ command: "1 + 1", interpreter: [process.execPath, null, "-p"] }, ["2"]],
  [{ command: "(sleep 0.1; echo late) &" }, ["late"]],
])("%j prints %j", async (config, expected) => {
  const { lines, error } = await run("local-exec", config, { env: { A: "given", B: "given" } });
  expect([error, lines.slice(1)]).toEqual(["", expected]);
});

test("working_dir is relative to the working directory", async () => {
  const cwd = folder();
  mkdirSync(join(cwd, "inner"));
  expect((await run("local-exec", { command: "pwd", working_dir: "inner" }, { cwd })).lines).toEqual([
    'Executing: ["/bin/sh" "-c" "pwd"]',
    join(cwd, "inner"),
  ]);
});

test.each([
  [{ command: "echo oh >&2; exit 3" }, /exit status 3. Its output:\noh$/],
  [{ command: "kill -9 $$" }, /SIGKILL/],
  [{ command: "" }, /must not be empty/],
  [{ command: "true", working_dir: "absent" }, /"absent" is not a folder/],
  [{ command: "true", interpreter: ["./absent"] }, /absent could not be started/],
  [{ command: "true", environment: { A: "a\0" } }, /NUL/],
])("%j fails", async (config, message) => expect((await run("local-exec", config)).error).toMatch(message));

test("quiet keeps the command out of the output and the error", async () => {
  const outcome = await run("local-exec", { command: "false hunter2", quiet: true });
  expect(outcome.error).toContain("exit status 1");
  expect(JSON.stringify(outcome)).not.toContain("hunter2");
});

test("an abort ends the command's children and theirs", async () => {
  const command = `sh -c 'trap "" TERM INT; sleep 600 & echo $! $$; wait' & wait`;
  const { lines, error } = await run("local-exec", { command }, abortAt(/^\d/));
  expect(error).toContain("interrupted");
  const living = () =>
    spawnSync("ps", ["-o", "stat=", "-p", lines[1].replace(" ", ",")], { encoding: "utf8" }).stdout.replace(
      /Z.*|\s/g,
      "",
    );
  for (let tries = 0; living() && tries < 100; tries++) await sleep(50);
  expect(living()).toBe("");
});

test("nothing starts after an abort", async () => {
  const cwd = folder();
  const { error } = await run("local-exec", { command: "touch ran" }, { cwd, ...abortAt(/Executing/) });
  expect([error, existsSync(join(cwd, "ran"))]).toEqual([expect.stringContaining("interrupted"), false]);
});

test.each(["sensitive", "ephemeral"])("a %s configuration shows in neither the output nor the error", async (mark) => {
  const { lines, error } = await run("local-exec", { command: "echo hunter2; false" }, { marks: [mark] });
  expect([...lines, error]).toEqual(Array(3).fill(expect.stringMatching(/^Not shown/)));
});
