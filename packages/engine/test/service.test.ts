import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { memoryBackend } from "@yuba/state";
import { fromPlain, mark, objectValue } from "@yuba/values";
import { Engine } from "../src/index.js";
import { reviewOf as reviewPlan } from "../src/runs/review.js";

const data = (body) => `resource "terraform_data" "a" {\n${body}\n}\n`;

const home = mkdtempSync(join(tmpdir(), "yuba-service-"));
afterAll(() => rmSync(home, { recursive: true }));
const folder = () => mkdtempSync(join(home, "d"));

async function reviewOf(before, after) {
  const backend = memoryBackend();
  if (before) await new Engine({ backend, files: { "main.tf": before } }).apply();
  const engine = new Engine({ backend, files: { "main.tf": after } });
  const { value: proposal } = await engine.plan();
  const review = await proposal.review();
  expect(JSON.parse(JSON.stringify(review))).toEqual(review);
  expect(JSON.stringify(review)).not.toContain("hunter");
  expect(await (await engine.loadPlan(await proposal.save())).value.review()).toEqual(review);
  return review;
}

const brief = ({ path, before, after, sensitive, unknown, forcesReplacement }) =>
  `${path}: ${sensitive ? "secret" : `${JSON.stringify(before)} ${JSON.stringify(after)}`}${unknown ? "?" : ""}${forcesReplacement ? "!" : ""}`;

test.each([
  ["{ a = 1, b = [1, 2] }", "{ a = 1, b = [1, 3, 4] }", ["input.b[1]: 2 3", "input.b[2]: null 4"]],
  ['tomap({ "a.b" = "x" })', 'tomap({ "a.b" = "y" })', ['input["a.b"]: "x" "y"']],
  ['toset(["a"])', 'toset(["b", "a"])', ['input: ["a"] ["a","b"]']],
  ["null", "{}", ["input: null {}"]],
  ["1", "9007199254740993", ['input: 1 "9007199254740993"']],
  ["{ a = 1 }", "{ a = timestamp() }", ["input.a: 1 null?"]],
  ['{ a = sensitive("hunter2"), b = 1 }', '{ a = sensitive("hunter2"), b = 2 }', ["input.b: 1 2"]],
  ['"hunter1"', 'sensitive("hunter2")', ["input: secret"]],
  ["sensitive({ hunter1 = 1 })", "sensitive({ hunter2 = 1 })", ["input: secret"]],
  ['[sensitive("hunter2")]', '"gone"', ["input: secret"]],
])("an input of %s that becomes %s", async (before, after, expected) => {
  const { changes } = await reviewOf(data(`input = ${before}`), data(`input = ${after}`));
  expect(changes[0].attributes.filter(({ path }) => path.startsWith("input")).map(brief)).toEqual(expected);
});

test("a review says why an object is replaced, and which outputs are sensitive", async () => {
  const outputs = 'output "open" { value = 1 }\noutput "shut" {\n value = "hunter2"\n sensitive = true\n}';
  const review = await reviewOf(data("triggers_replace = [1]"), data("triggers_replace = [2]") + outputs);
  const [{ attributes, ...change }] = review.changes;
  expect(change).toMatchObject({
    address: "terraform_data.a",
    action: "delete-then-create",
    reason: "replace_because_cannot_update",
  });
  expect(attributes.filter((one) => one.forcesReplacement).map(brief)).toEqual(["triggers_replace[0]: 1 2!"]);
  expect(review.outputs).toEqual([
    { name: "open", action: "create", sensitive: false, unknown: false, before: null, after: 1 },
    { name: "shut", action: "create", sensitive: true, unknown: false },
  ]);
  const engine = new Engine({ files: { "main.tf": outputs } });
  const redacted = { open: { sensitive: false, value: 1 }, shut: { sensitive: true } };
  expect((await engine.apply()).value.redactedOutputs).toEqual(redacted);
  expect((await engine.redactedOutputs()).value).toEqual(redacted);
});

test("a delete shows no secret that was copied to an output attribute", async () => {
  const { changes } = await reviewOf(data('input = sensitive("hunter2")'), "");
  expect(changes[0].attributes.slice(1).map(brief)).toEqual(["input: secret", "output: secret"]);
});

test("a review hides another state's sensitive output", async () => {
  const directory = folder();
  await new Engine({ directory, files: { "a.tf": 'output "s" {\n value = "hunter2"\n sensitive = true\n}' } }).apply();
  const reader = `data "terraform_remote_state" "r" {
    backend = "local"
    config  = { path = ${JSON.stringify(join(directory, "terraform.tfstate"))} }
  }\n${data("input = data.terraform_remote_state.r.outputs.s")}`;
  const { value } = await new Engine({ directory: folder(), files: { "a.tf": reader }, foresee() {} }).plan();
  expect((await value.review()).changes[0].attributes.map(brief)).toContain("input: secret");
});

test("a review lists the actions that would run, without their secrets", async () => {
  const { plan } = (await new Engine({ files: { "main.tf": data("") } }).plan()).value;
  const invocation = {
    action: { module: [], kind: "action", type: "mail_send", name: "a" },
    config: objectValue([
      ["key", mark(fromPlain("hunter2"), "sensitive")],
      ["to", fromPlain("ops")],
    ]),
    trigger: { resource: plan.changes[0].address, event: "after_create" },
  };
  const [{ address, trigger, attributes }] = (await reviewPlan({ ...plan, invocations: [invocation] })).invocations;
  expect([address, trigger]).toEqual(["action.mail_send.a", { resource: "terraform_data.a", event: "after_create" }]);
  expect(attributes.map(brief)).toEqual(["key: secret", 'to: null "ops"']);
});

test("every event is the same after a trip through JSON", async () => {
  const events = [];
  const files = { "main.tf": data('for_each = toset(["x"])') };
  await new Engine({ files, onEvent: (event) => events.push(event) }).apply();
  expect(JSON.parse(JSON.stringify(events))).toEqual(events);
  expect(events.find(({ type }) => type === "planned")).toMatchObject({ summary: { add: 1 }, hasChanges: true });
  expect(events.at(-1)).toMatchObject({ type: "complete", address: 'terraform_data.a["x"]' });
});

test("an abort ends the wait for approval, and frees the lock", async () => {
  const stop = new AbortController();
  const engine = new Engine({ files: { "main.tf": data("") } });
  const { diagnostics } = await engine.apply({ signal: stop.signal, approve: () => new Promise(() => stop.abort()) });
  expect(diagnostics).toMatchObject([{ code: "interrupted" }]);
  expect((await engine.apply()).value.counts.added).toBe(1);
});

describe("initFromPlan", () => {
  const backend = memoryBackend();
  const planned = async (directory) => {
    const planner = new Engine({ backend, files: { "main.tf": data("") }, workspace: "blue" });
    const worker = new Engine({ backend, directory });
    return [worker, (await worker.loadPlan(await (await planner.plan()).value.save())).value];
  };

  test("leaves the selections of a directory that has a configuration", async () => {
    const directory = folder();
    const lock = 'provider "registry.opentofu.org/hashicorp/null" {\n  version = "3.0.0"\n}\n';
    writeFileSync(join(directory, "main.tf"), "");
    writeFileSync(join(directory, ".terraform.lock.hcl"), lock);
    const [worker, proposal] = await planned(directory);
    expect((await worker.initFromPlan(proposal)).diagnostics).toEqual([]);
    expect(readFileSync(join(directory, ".terraform.lock.hcl"), "utf8")).toBe(lock);
    expect((await worker.applyPlan(proposal)).diagnostics).toMatchObject([{ code: "stale-plan" }]);
  });

  test("selects the plan's workspace in an empty directory", async () => {
    const [worker, proposal] = await planned(folder());
    await worker.initFromPlan(proposal);
    expect((await worker.applyPlan(proposal)).value.counts.added).toBe(1);
  });
});
