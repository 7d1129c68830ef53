import { createFunctions } from "@yuba/functions";
import { call, condition, evaluateAll, lifecycle, resource } from "./host.js";

/** The file "log" lists the instances that are done, as if each had added its name. */
async function withLog(main, child) {
  const done = [];
  let reads = 0;
  const files = { read: (path) => (reads++, Buffer.from(path.endsWith("log") ? done.join(" ") : "${uuid()}")) };
  const functions = createFunctions({ baseDirectory: "/", impure: "call", files });
  const result = await evaluateAll(main, child, { settings: { functions }, onApply: (name) => done.push(name) });
  expect(result.errors).toEqual([]);
  return { ...result, reads };
}

test.each([
  'file("log")',
  'filesha256("log")',
  'templatefile("log", {})',
  'templatestring("$${filemd5(\\"log\\")}", {})',
  '[for i in range(300) : filebase64("log")][count.index]',
])("200 instances share what %s reads", async (source) => {
  const { reads } = await withLog(resource("a") + resource("b", "count = 200", `in = [t.a.id, ${source}]`));
  expect(reads).toBeLessThanOrEqual(3);
});

test("so do the locals, variables and outputs of a module's instances", async () => {
  const child = 'variable "in" {}\nlocals { a = filesha1("log") }\noutput "o" { value = [local.a, filemd5("log")] }';
  const { reads } = await withLog(call("count = 200", 'in = filesha256("log")'), child);
  expect(reads).toBeLessThanOrEqual(6);
});

test.each([
  ["a reference", (before) => `in = [${before}.id, file("log")][1]`],
  ["depends_on", (before) => `depends_on = [${before}]\nin = file("log")`],
])("a file is read anew after what %s waits for", async (_, reading) => {
  const main = [resource("a", "count = 5", 'in = file("log")'), resource("b", "count = 5", reading("t.a[4]"))];
  const { inputs } = await withLog(main.join("") + resource("c", reading("t.b[4]")));
  expect([inputs["t.a[4]"], inputs["t.b[0]"], inputs["t.c"]]).toEqual([
    expect.not.stringContaining("t.a[4]"),
    expect.stringContaining("t.a[4]"),
    expect.stringContaining("t.b[4]"),
  ]);
});

test("a file is read anew after the last of several things that an instance waits for", async () => {
  const early = resource("early", "count = 5", 'in = [t.first.id, file("log")]');
  const late = resource("late", "depends_on = [t.first, t.early]", 'in = file("log")');
  expect((await withLog(resource("first") + early + late)).inputs["t.late"]).toContain("t.early[4]");
});

test.each([
  ['for_each = toset(split(" ", file("log")))', "depends_on = [t.slow]", 't.b["t.slow"]'],
  ['count = length(regexall("slow", file("log")))', "in = t.slow.id", "t.b[0]"],
  [lifecycle('enabled = strcontains(file("log"), "slow")'), "in = t.slow.id", "t.b"],
])("%s reads its file after %s", async (repetition, dependency, instance) => {
  const main = resource("b", repetition, dependency) + resource("slow", "in = t.first.id") + resource("first");
  expect(Object.keys((await withLog(main)).inputs)).toContain(instance);
});

test("and after what configures its provider", async () => {
  const provider = 'provider "t" {\nalias = "late"\nin = t.slow.id\n}\n';
  const counted = resource("b", "provider = t.late", 'count = length(regexall("slow", file("log")))');
  const { inputs } = await withLog(counted + provider + resource("slow", "in = t.first.id") + resource("first"));
  expect(Object.keys(inputs)).toContain("t.b[0]");
});

test("each instance of a module sees what its own resources wrote", async () => {
  const child = resource("a") + resource("b", 'in = strcontains(file("log"), t.a.id)');
  const { inputs } = await withLog(call("count = 200"), child);
  const seen = Object.keys(inputs).filter((name) => name.endsWith("t.b") && inputs[name]);
  expect(seen).toHaveLength(200);
});

test("a postcondition sees what its own instance wrote", async () => {
  const rule = condition("postcondition", 'strcontains(file("log"), self.id)');
  const { reads } = await withLog(resource("a", "count = 200", lifecycle(rule)));
  expect(reads).toBe(200);
});

test.each(['templatefile("random", {})', '[for i in range(100) : templatefile("random", {})][0]'])(
  "%s differs for each instance, as its template calls uuid",
  async (source) => {
    const { inputs } = await withLog(resource("a", "count = 20", `in = ${source}`));
    expect(new Set(Object.values(inputs)).size).toBe(20);
  },
);
