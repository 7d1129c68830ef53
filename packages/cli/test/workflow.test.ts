import { statSync } from "node:fs";
import { join } from "node:path";
import { Writable } from "node:stream";
import { DiagnosticError, error } from "@yuba/diagnostics";
import { jsonLines, project, until } from "./harness.js";

const MAIN = `
variable "word" { default = "one" }
resource "terraform_data" "a" { input = var.word }
resource "terraform_data" "b" { input = terraform_data.a.output }
output "word" { value = terraform_data.b.output }
output "big" { value = 9007199254740993 }
output "secret" {
  value     = "hunter2"
  sensitive = true
}`;

const stack = (more = "") => project({ "main.tf": MAIN + more });

test("plan, apply and destroy", async () => {
  const { ok, yuba, directory } = stack();
  const planned = await yuba("plan -detailed-exitcode -out=saved.plan");
  expect(planned).toMatchObject({
    code: 2,
    out: expect.stringContaining("Plan: 2 to add, 0 to change, 0 to destroy."),
  });
  expect(statSync(join(directory, "saved.plan")).mode & 0o077).toBe(0);
  const applied = await ok("apply saved.plan");
  expect(applied).toMatch(
    /^terraform_data\.a: Creating\.\.\.\nterraform_data\.a: Creation complete after 0s \[id=[\w-]+\]\n/,
  );
  expect(applied).toContain(
    'Apply complete! Resources: 2 added, 0 changed, 0 destroyed.\n\nOutputs:\n\nbig = 9007199254740993\nsecret = <sensitive>\nword = "one"\n',
  );
  expect((await yuba("plan -detailed-exitcode")).code).toBe(0);
  expect(await yuba("apply saved.plan")).toMatchObject({ code: 1, err: expect.stringContaining("stale") });
  expect(await ok("destroy -auto-approve -concise")).not.toContain("Destroying...");
  expect(await ok("state list")).toBe("");
});

test.each([
  ["apply", "no\n"],
  ["apply", "YES\n"],
  ["apply", ""],
  ["apply -input=false", "yes\n"],
  ["apply -json", "yes\n"],
])("%s with the input %j changes nothing", async (line, input) => {
  const { yuba, has } = stack();
  expect([(await yuba(line, { input })).code, has("terraform.tfstate")]).toEqual([1, false]);
});

test("several piped answers each reach their question", async () => {
  const { ok } = project({
    "main.tf": 'variable "b" { type = list(number) }\nvariable "a" {}\noutput "x" { value = [var.a, var.b] }',
  });
  await ok("apply", { input: "first\r\n[1, 2]\nyes" });
  expect(await ok("output -json x")).toBe('["first",[1,2]]\n');
});

test("the -json stream has exact numbers and no secret", async () => {
  const out = await stack().ok("apply -json -auto-approve");
  expect(
    jsonLines(out)
      .map(({ type }) => type)
      .join(" "),
  ).toBe(
    "version planned_change planned_change change_summary outputs apply_start apply_complete apply_start apply_complete change_summary outputs",
  );
  expect(out).toContain('"value":9007199254740993');
  expect(out).not.toContain("hunter2");
});

test("a mistake in the flags of a -json command is a message too", async () => {
  const { code, out, err } = await stack().yuba("plan -json -bogus");
  expect([code, jsonLines(out).at(-1).diagnostic.summary, err]).toEqual([1, "Unknown flag", ""]);
});

test("-json-into writes the stream beside the usual output", async () => {
  const { ok, read } = stack();
  expect(await ok("plan -json-into=plan.jsonl")).toContain("# terraform_data.a will be created");
  expect(jsonLines(read("plan.jsonl")).find(({ type }) => type === "change_summary").changes.add).toBe(2);
});

test("with -format=markdown, standard output is only Markdown", async () => {
  const { ok, yuba } = stack();
  await ok("apply -auto-approve");
  const { out, err } = await yuba("plan -format=markdown -var word=two");
  expect(out).toMatch(/<\/details>\n$/);
  expect([out.includes("Refreshing"), err.includes("Refreshing")]).toEqual([false, true]);
  expect(await ok("plan -summary -concise -var word=two")).not.toContain('"two"');
});

test("-converge asks before each round", async () => {
  const { ok, yuba } = stack('\nresource "terraform_data" "late" { for_each = toset([terraform_data.a.id]) }');
  expect((await yuba("plan")).err).toContain("-allow-deferral");
  const out = await ok("apply -converge", { input: "yes\nyes\n" });
  expect(out.match(/Enter a value/g)).toHaveLength(2);
  expect(out).toContain("3 added");
});

test("a target file may have comments and blank lines, but must name something", async () => {
  const { ok, yuba, write } = stack();
  write("targets", "\ufeff# first\r\n\r\nterraform_data.a\r\n");
  expect(await ok("plan -target-file=targets")).toContain("1 to add");
  write("targets", "# nothing\n");
  expect((await yuba("plan -target-file=targets")).err).toContain("lists no address");
});

test.each([
  ["", true],
  ["-deprecation=module:local", true],
  ["-deprecation=module:none", false],
])("plan %s warns of a deprecation: %p", async (flag, warned) => {
  const { ok } = project({
    "main.tf": 'module "m" {\n source = "./m"\n old = 1\n}',
    "m/main.tf": 'variable "old" { deprecated = "Use new." }',
  });
  await ok("init");
  expect((await ok(`plan ${flag}`)).includes("Use new.")).toBe(warned);
});

test.each([
  [{}, undefined, false],
  [{}, {}, true],
  [{ NO_COLOR: "1" }, {}, false],
  [{ FORCE_COLOR: "1" }, undefined, true],
])("with %j and the screen %j, colour is %p", async (env, screen, coloured) => {
  expect((await stack().ok("validate", { env, screen })).includes("\x1b[")).toBe(coloured);
});

test("the log names each resource and no value", async () => {
  const { ok, read } = stack();
  await ok("apply -auto-approve -var word=plum", { env: { TF_LOG: "trace", TF_LOG_PATH: "run.log" } });
  expect(read("run.log")).toContain("create terraform_data.b: complete");
  expect(read("run.log")).not.toMatch(/plum|hunter2/);
});

test("a standard output that fails does not stop an apply", async () => {
  const { ok, yuba } = stack();
  const stdout = new Writable({
    write: (_chunk, _encoding, done) => done(Object.assign(new Error("EPIPE"), { code: "EPIPE" })),
  });
  expect((await yuba("apply -auto-approve", { stdout })).code).toBe(0);
  expect(await ok("state list")).toBe("terraform_data.a\nterraform_data.b\n");
});

describe("interrupts", () => {
  test("one at the prompt cancels, and frees the lock", async () => {
    const { start, ok } = stack();
    const interrupt = new AbortController();
    const { done, seen } = start("apply", { input: null, interrupt: interrupt.signal });
    await until(() => seen.out.includes("Enter a value"));
    interrupt.abort();
    expect((await done).code).toBe(1);
    expect(await ok("apply -auto-approve")).toContain("2 added");
  });

  test("a command with nothing to save ends at the first", async () => {
    const interrupt = new AbortController();
    const { done } = project().start("fmt -", { input: null, interrupt: interrupt.signal });
    interrupt.abort();
    expect(await done).toMatchObject({ code: 1, err: expect.stringContaining("Interrupted") });
  });

  test("a bug is reported after what was done has been saved", async () => {
    const { start, ok } = stack(
      '\nresource "terraform_data" "slow" {\n depends_on = [terraform_data.b]\n provisioner "local-exec" { command = "echo waiting; exec sleep 50" }\n}',
    );
    const interrupt = new AbortController();
    const { done, seen } = start("apply -auto-approve", { interrupt: interrupt.signal });
    await until(() => seen.out.includes("(local-exec): waiting"));
    interrupt.abort(new DiagnosticError(error("Internal error", "Something broke.")));
    expect(await done).toMatchObject({ code: 1, err: expect.stringContaining("Something broke.") });
    expect(await ok("state list")).toBe("terraform_data.a\nterraform_data.b\nterraform_data.slow\n");
  });
});

test.each([
  ["destroy -auto-approve", 1],
  ["apply -destroy -auto-approve", 1],
  ["apply saved", 1],
  ["destroy -auto-approve -suppress-forget-errors", 0],
  ["apply -suppress-forget-errors saved", 0],
])("when an object is only forgotten, %s exits with %d", async (line, code) => {
  const { ok, yuba } = stack('\nresource "terraform_data" "kept" {\n  lifecycle { destroy = false }\n}');
  await ok("apply -auto-approve");
  await ok("plan -destroy -out=saved");
  expect([(await yuba(line)).code, await ok("state list")]).toEqual([code, ""]);
});

test("output -raw fails when the state has no outputs", async () => {
  expect(await stack().yuba("output -raw word")).toMatchObject({ code: 1, out: "" });
});

test("no command shows a terraform_data's secret through its output", async () => {
  const { ok, read, write } = project({
    "main.tf": `
      variable "password" { sensitive = true }
      resource "terraform_data" "a" { input = { host = "db", password = var.password } }
      resource "terraform_data" "b" { for_each = toset([terraform_data.a.input.host]) }
      output "host" { value = terraform_data.a.output.host }`,
  });
  const said = [await ok("apply -auto-approve -var password=hunter2")];
  for (const line of [
    "show",
    "state show terraform_data.a",
    "plan -out=saved",
    "plan -destroy",
    "plan -json",
    "plan -format=markdown",
    "show saved",
    "why terraform_data.a",

    "view -out=page.html",
  ])
    said.push(await ok(line, { env: { TF_VAR_password: "hunter3" } }));
  write("more.tf", 'resource "terraform_data" "c" { for_each = toset([terraform_data.a.output.password]) }');
  const input = "terraform_data.a\nterraform_data.a.output.password\nterraform_data.b\nkeys(terraform_data.c)";
  said.push(read("page.html"), await ok("console", { input }));
  expect(said.filter((text) => text.includes("hunter"))).toEqual([]);
});
