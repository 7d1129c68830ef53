import { parseAddress } from "@yuba/addresses";
import { Countdown } from "../src/views/countdown.js";
import { LiveArea } from "../src/views/live.js";
import { formatElapsed } from "../src/views/wording.js";
import { project } from "./harness.js";

/** Each name is created after those listed for it, through an operation that has no task. */
function graphOf(needs) {
  const [operations, places] = [[], new Map()];
  for (const [name, earlier] of Object.entries(needs)) {
    operations.push({ kind: "join", subject: "", operands: {}, after: earlier.map((one) => places.get(one)) });
    places.set(
      name,
      operations.push({ kind: "create", subject: `x.${name}`, operands: { plan: operations.length - 1 }, after: [] }) -
        1,
    );
  }
  return { operations };
}

const taskFor = (name) => ({ action: "create", phase: "apply", address: parseAddress(`x.${name}`).value });
const figures = ({ done, failed, skipped, blocked, ready }) => ({ done, failed, skipped, blocked, ready: ready.size });

test("the countdown follows what is ready, blocked and lost", () => {
  const countdown = new Countdown(graphOf({ a: [], b: [], c: ["a"], d: ["c", "b"], e: ["d"] }));
  const [a, c] = [taskFor("a"), taskFor("c")];
  countdown.start(a, "x.a");
  expect(figures(countdown)).toEqual({ done: 0, failed: 0, skipped: 0, blocked: 3, ready: 1 });
  expect(countdown.waitingFor(a)).toBe(3);
  countdown.end(a, true);
  expect(figures(countdown)).toEqual({ done: 1, failed: 0, skipped: 0, blocked: 2, ready: 2 });
  countdown.start(c, "x.c");
  countdown.end(c, false);
  expect(figures(countdown)).toEqual({ done: 1, failed: 1, skipped: 2, blocked: 0, ready: 1 });
});

test("what follows a provisioner waits for it", () => {
  const step = (kind, subject, after) => ({ kind, subject, operands: {}, after });
  const countdown = new Countdown({
    operations: [step("create", "x.a", []), step("provision", "x.a", [0]), step("create", "x.b", [1])],
  });
  const [create, provision] = [taskFor("a"), { ...taskFor("a"), action: "provision" }];
  countdown.start(create, "x.a");
  countdown.end(create, true);
  countdown.start(provision, "x.a");
  expect([countdown.blocked, countdown.ready.size, countdown.waitingFor(provision)]).toEqual([1, 0, 1]);
  countdown.end(provision, true);
  expect([countdown.blocked, countdown.ready.size, countdown.done]).toEqual([0, 1, 1]);
});

test("a chain of 100,000 is followed to its end", () => {
  const names = Array.from({ length: 100_000 }, (_, i) => `n${i}`);
  const countdown = new Countdown(
    graphOf(Object.fromEntries(names.map((name, i) => [name, names.slice(Math.max(0, i - 1), i)]))),
  );
  for (const name of names) {
    const task = { action: "create" };
    countdown.start(task, `x.${name}`);
    countdown.end(task, true);
  }
  expect(figures(countdown)).toEqual({ done: 100_000, failed: 0, skipped: 0, blocked: 0, ready: 0 });
});

test.each([
  [20, 5],
  [40, 10],
  [60, 24],
  [72, 24],
  [200, 50],
])("the area fits %d columns and %d rows", (columns, rows) => {
  const names = Array.from({ length: 30 }, (_, i) => `${"long".repeat(20)}${i}`);
  const area = new LiveArea({ paint: (_style, text) => text, setFooter() {} });
  area.follow(graphOf({ ...Object.fromEntries(names.map((name) => [name, []])), last: names }));
  for (const name of names.slice(0, 20)) area.take({ type: "start", task: taskFor(name) });
  const lines = area.lines(columns, rows);
  area.stop();
  expect(lines.length).toBeLessThan(rows);
  expect(Math.max(...lines.map((line) => line.length))).toBeLessThan(columns);
  expect(lines[1]).toContain("0/31");
});

test("a terminal gets the area while the run lasts, and a pipe never does", async () => {
  const files = {
    "main.tf": 'resource "terraform_data" "a" {\n provisioner "local-exec" { command = "sleep 0.5" }\n}',
  };
  const shown = await project(files).ok("apply -auto-approve -no-color", { screen: { columns: 80, rows: 24 } });
  expect(shown).toMatch(/Applying .* done/);
  expect(shown.split("\x1b[J").at(-1)).toMatch(/^[^█░]*Apply complete/);
  expect(await project(files).ok("apply -auto-approve")).not.toContain("\x1b");
});

test.each([
  [400, "0s"],
  [61_000, "1m1s"],
  [3_600_000, "1h0m0s"],
])("%d ms is %s", (ms, text) => expect(formatElapsed(ms)).toBe(text));
