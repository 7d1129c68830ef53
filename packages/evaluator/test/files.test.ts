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

const data = (name, ...lines) => resource(name, ...lines).replace("resource", "data");
const SLOW = data("slow", "in = data.t.slower.id") + data("slower", "in = data.t.slowest.id") + data("slowest");
const SEEN = 'length(regexall("data.t.slow$", file("log")))';
const USES_SLOW = "in = data.t.slow.id";

test.each([
  ["depends_on", resource("b", `count = ${SEEN}`, "depends_on = [data.t.slow]")],
  ["an argument", resource("b", `count = ${SEEN}`, USES_SLOW)],
  ["a provider", `provider "t" {\nalias = "p"\n${USES_SLOW}\n}\n${resource("b", `count = ${SEEN}`, "provider = t.p")}`],
  ["a module with no instances", call("count = 0", USES_SLOW) + resource("b", `count = ${SEEN}`, "in = module.m")],
  [
    "a key that is not there",
    `${data("none", "count = 0", USES_SLOW)}locals { n = try(data.t.none[0].id, ${SEEN}) }\n${resource("b", "count = local.n")}`,
  ],
])("a file is read after the data source that its block depends on through %s", async (_, main) => {
  expect(Object.keys((await withLog(main + SLOW, 'variable "in" {}')).inputs)).toContain("t.b[0]");
});

test("a data source is read after those that it depends on in every instance of its module", async () => {
  const { inputs } = await withLog(call("count = 200"), data("a") + data("b", "depends_on = [data.t.a]"));
  const order = Object.keys(inputs).map((name) => name.at(-1));
  expect(order.join("")).toBe("a".repeat(200) + "b".repeat(200));
});

test("each instance of a module sees what its own resources wrote", async () => {
  const child = resource("a") + resource("b", 'in = strcontains(file("log"), t.a.id)');
  const { inputs } = await withLog(call("count = 200"), child);
  const seen = Object.keys(inputs).filter((name) => name.endsWith("t.b") && inputs[name]);
  expect(seen).toHaveLength(200);
});

test("a check's data source reads anew, as it is read after every change", async () => {
  const child = `check "c" {\n${data("d", 'in = file("log")')}${condition("assert", 'data.t.d.id != ""')}\n}`;
  expect((await withLog(call("count = 200"), child)).reads).toBe(200);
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
