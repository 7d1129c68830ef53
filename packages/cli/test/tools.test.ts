import { PassThrough } from "node:stream";
import { ExpressionLines } from "../src/console/expression-lines.js";
import { project, until } from "./harness.js";

describe("fmt", () => {
  const files = {
    "a.tf": "a=1\n",
    "tidy.tf": "a = 1\n",
    "deep/b.tfvars": "b=2\n",
    ".hidden/c.tf": "c=3\n",
    "d.txt": "d=4\n",
  };

  test.each([
    ["fmt -check", 3, "a.tf\n"],
    ["fmt -check -recursive", 3, "a.tf\ndeep/b.tfvars\n"],
    ["fmt -check tidy.tf", 0, ""],
    ["fmt -write=false -list=false -diff", 0, "--- old/a.tf\n+++ new/a.tf\n@@ -1 +1 @@\n-a=1\n+a = 1\n"],
    ["fmt d.txt", 2, ""],
    ["fmt absent.tf", 2, ""],
  ])("%s exits with %d and writes nothing", async (line, code, out) => {
    const { yuba, read } = project(files);
    expect(await yuba(line)).toMatchObject({ code, out });
    expect(read("a.tf")).toBe("a=1\n");
  });

  test("a broken file is left alone, and the others are formatted", async () => {
    const { yuba, read } = project({ "a.tf": "a=(\n", "b.tf": "b=2\n" });
    expect([(await yuba("fmt")).code, read("a.tf"), read("b.tf")]).toEqual([2, "a=(\n", "b = 2\n"]);
  });

  test("standard input", async () => expect(await project().ok("fmt -", { input: "a=1" })).toBe("a = 1\n"));
});

describe("console", () => {
  const files = { "main.tf": 'variable "size" {}\nlocals { server = { name = "web", port = 80 } }' };

  test.each([
    ["1 + 1", true],
    ["[1,", false],
    ['"("', true],
    ['"${upper(', true],
    ['upper("${")"}"', false],
    ["1 # (", true],
    ["1 +\\", false],
    ["1)", true],
  ])("%s is a whole entry: %p", (line, whole) => expect(new ExpressionLines().add(line) !== undefined).toBe(whole));

  test("piped expressions are answered up to the first error", async () => {
    const input = "var.size\nupper(\nlocal.server.name)\ntype([1])\nvar.absent\n1\n";
    expect(await project(files).yuba("console", { input })).toMatchObject({
      code: 1,
      out: '(known after apply)\n"WEB"\ntuple([\n    number,\n])\n',
    });
  });

  test("at a terminal it completes names, remembers lines and outlives an error", async () => {
    const stdin = Object.assign(new PassThrough(), { isTTY: true });
    const { done, seen } = project(files).start("console", { stdin, screen: { columns: 80 }, env: { NO_COLOR: "1" } });
    const type = async (keys, expected) => {
      seen.out = "";
      stdin.write(keys);
      await until(() => seen.out.includes(expected));
    };
    await until(() => seen.out.includes("> "));
    await type("local.server.p", "server.p");
    await type("\t", "ort");
    await type("\r", "80\n");
    await type("\x1b[A + 1\r", "81\n");
    await type("nonsense(\r", ". ");
    await type(")\r", "> ");
    stdin.write("exit\r");
    expect(await done).toMatchObject({ code: 0, err: expect.stringContaining("nonsense") });
  });
});

describe("graph", () => {
  const chain = 'resource "terraform_data" "a" {}\nresource "terraform_data" "b" { input = terraform_data.a.id }';

  test("of references, and of a plan's operations", async () => {
    const { ok } = project({ "main.tf": chain });
    expect(await ok("graph")).toContain('"[root] terraform_data.b (expand)" -> "[root] terraform_data.a (expand)"');
    expect(await ok("graph -type=plan-destroy")).toContain(
      '"[root] terraform_data.a (expand)" -> "[root] terraform_data.b (expand)"',
    );
    await ok("plan -out=saved.plan");
    expect(await ok("graph -plan=saved.plan")).toContain('[label = "create terraform_data.b", shape = "box"]');
  });

  test("a cycle is an error unless it is to be drawn", async () => {
    const { ok, yuba } = project({ "main.tf": chain.replace("{}", "{ input = terraform_data.b.id }") });
    expect((await yuba("graph")).code).toBe(1);
    expect((await ok("graph -draw-cycles")).match(/color = "red"/g)).toHaveLength(2);
  });
});

test("show in each form", async () => {
  const { ok, yuba } = project({
    "main.tf": 'resource "terraform_data" "a" { triggers_replace = sensitive("hunter2") }',
  });
  const json = async (line) => JSON.parse(await ok(line));
  expect(await ok("show")).toBe("No state.\n");
  await ok("plan -out=saved.plan");
  expect((await json("show -json saved.plan")).resource_changes[0].change.actions).toEqual(["create"]);
  await ok("apply saved.plan");
  expect(await ok("show terraform.tfstate")).not.toContain("hunter2");
  expect(await ok("show -show-sensitive")).toContain("hunter2");
  expect((await json("show -json -config")).root_module.resources[0].address).toBe("terraform_data.a");
  expect((await json("show -json -module=.")).root_module.resources[0].address).toBe("terraform_data.a");
  expect((await yuba("show main.tf")).code).toBe(1);
});

test("providers shows the tree of requirements", async () => {
  const { ok } = project({
    "main.tf": 'module "m" { source = "./m" }\nresource "terraform_data" "a" {}',
    "m/main.tf": 'terraform {\n required_providers {\n x = { source = "example.test/a/x", version = "~>1.2" }\n }\n}',
  });
  await ok("get");
  expect(await ok("providers")).toContain(
    ".\n├── provider[terraform.io/builtin/terraform]\n└── module.m\n    └── provider[example.test/a/x] ~> 1.2\n",
  );
});

test("metadata functions lists signatures", async () => {
  expect(JSON.parse(await project().ok("metadata functions -json")).function_signatures.upper.return_type).toBe(
    "string",
  );
});

test("logout forgets only that host's token", async () => {
  const credentials = { "a.test": { token: "one" }, "b.test": { token: "two" } };
  const { ok, directory, read } = project({ ".terraform.d/credentials.tfrc.json": JSON.stringify({ credentials }) });
  await ok("logout a.test", { env: { HOME: directory } });
  expect(JSON.parse(read(".terraform.d/credentials.tfrc.json"))).toEqual({
    credentials: { "b.test": { token: "two" } },
  });
});
