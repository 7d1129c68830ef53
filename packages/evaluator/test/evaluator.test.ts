import { Relations } from "../src/index.js";
import { blueprintOf, CHILD, evaluateAll, resource } from "./host.js";

test.each([
  ["t.a[count.index].id", ["t.a[1]"]],
  ["t.a[local.zero].id", ["t.a[0]"]],
  ['t.a["0"].id', ["t.a[0]"]],
  ["t.a[t.a[count.index].in].id", ["t.a[0]", "t.a[1]"]],
  ["count.index > 1 ? t.a[count.index + 2].id : null", []],
  ["true ? t.a[0].id : t.a[2].id", ["t.a[0]", "t.a[2]"]],
  ["t.a[*].id", ["t.a[0]", "t.a[1]", "t.a[2]"]],
  ["[for i in [0] : t.a[i].id]", ["t.a[0]", "t.a[1]", "t.a[2]"]],
  ["t.a[length(t.late.id)].id", ["t.a[0]", "t.a[1]", "t.a[2]", "t.late"]],
  ["module.m[0].out", ["module.m[0].t.used"]],
  ["module.m[count.index].out", ["module.m[1].t.other", "module.m[1].t.used"]],
])("%s waits for %j", async (expression, waits) => {
  const main = `locals { zero = 0 }\n${resource("a", "count = 3", "in = 0")}${resource("late")}module "m" {\nsource = "./m"\ncount = 2\n}\n${resource("b", "count = 2", `in = ${expression}`)}`;
  const result = await evaluateAll(main, CHILD);
  expect([result.errors, result.waits["t.b[1]"]]).toEqual([[], waits]);
});

test("order passes through a resource that has no instances", async () => {
  const { waits } = await evaluateAll(
    resource("a") + resource("none", "count = 0", "in = t.a.id") + resource("b", "depends_on = [t.none]"),
  );
  expect(waits["t.b"]).toEqual(["t.a"]);
});

test("a module may be fed its own output", async () => {
  const child = `variable "a" {}\nvariable "b" {}\noutput "a" { value = var.a }\noutput "b" { value = var.b }`;
  const { outputs } = await evaluateAll(
    `module "m" {\nsource = "./m"\na = 1\nb = module.m.a + 1\n}\noutput "b" { value = module.m.b }`,
    child,
  );
  expect(outputs).toEqual({ b: 2 });
});

test("a chain of 10,000 locals does not overflow the stack", async () => {
  const steps = Array.from({ length: 10_000 }, (_, i) => `s${i + 1} = local.s${i} + 1`).reverse();
  expect(
    (await evaluateAll(`output "n" { value = local.s10000 }\nlocals {\n${steps.join("\n")}\ns0 = 0\n}`)).outputs,
  ).toEqual({ n: 10_000 });
});

test("a cycle is reported with its members", async () => {
  const { diagnostics } = await blueprintOf(
    `locals { x = t.a.id }\n${resource("a", "in = t.b.id")}${resource("b", "in = local.x")}`,
  );
  expect(diagnostics.map(({ summary }) => summary)).toEqual(["Cycle: local.x, t.a, t.b"]);
});

test.each([
  ["in = true ? 1 : var.absent", "Undeclared input variable"],
  ["in = t.a.id", "Resource refers to itself"],
  ["in = each.key", 'Reference to "each" without for_each'],
  ["count = -1", "Invalid count argument"],
  ["count = 1e9", "Invalid count argument"],
  ["count = terraform.applying ? 1 : 0", "Invalid count argument"],
  ["count = length(t.late.id)", "Invalid count argument"],
  ['for_each = ["a"]', "Invalid for_each argument"],
  ['for_each = toset([sensitive("a")])', "Invalid for_each argument"],
  ["in = terraform.applying", "Ephemeral value would be stored"],
])("%s is refused, and stops what depends on it without a second error", async (line, summary) => {
  const { errors, waits } = await evaluateAll(resource("late") + resource("a", line) + resource("b", "in = t.a"));
  expect([errors, waits["t.b"]]).toEqual([[summary], undefined]);
});

test("with deferral, unknown keys are named and are no error", async () => {
  const main = `${resource("late")}module "m" {\nsource = "./m"\ncount = length(t.late.id)\n}`;
  const { errors, unexpanded } = await evaluateAll(main, CHILD, { unknownKeys: "defer" });
  expect([errors, unexpanded]).toEqual([[], ["module.m[*].t.used", "module.m[*].t.other"]]);
});

test("a provider's function is called once for each set of arguments, also when they come from uuid or from itself", async () => {
  const main = `terraform {\nrequired_providers {\nt = { source = "hashicorp/t" }\n}\n}
    output "nested" { value = [for word in ["a", "a"] : provider::t::echo(provider::t::echo(word))] }
    output "random" { value = length(provider::t::echo(uuid())) }`;
  const { outputs, calls } = await evaluateAll(main);
  expect([outputs, calls.length]).toEqual([{ nested: ["a!!", "a!!"], random: 37 }, 3]);
});

test("instances that hand a provider's function large arguments each get the answer to their own", async () => {
  const main = `terraform {\nrequired_providers {\nt = { source = "hashicorp/t" }\n}\n}
    locals { texts = [format("%3000s", "a"), format("%3000s", "b")] }
    ${resource("a", "count = 100", "in = trimspace(provider::t::echo(local.texts[count.index % 2]))")}`;
  const { inputs, calls } = await evaluateAll(main);
  expect([inputs["t.a[98]"], inputs["t.a[99]"], calls.length]).toEqual(["a!", "b!", 2]);
});

test("each instance's conditions are recorded", async () => {
  const precondition =
    'lifecycle {\nprecondition {\ncondition = count.index == 0\nerror_message = "Not ${count.index}."\n}\n}';
  const { checks } = await evaluateAll(resource("a", "count = 2", precondition));
  const objects = [
    { address: "t.a[0]", status: "pass", failures: [] },
    { address: "t.a[1]", status: "fail", failures: ["Not 1."] },
  ];
  expect(checks.results()).toEqual([{ kind: "resource", address: "t.a", status: "fail", objects }]);
});

test("relations between blocks", async () => {
  const main = `${resource("a")}${resource("b", "in = t.a.id")}locals { b = t.b.id }
    ${resource("c", "in = local.b", "lifecycle { create_before_destroy = true }")}${resource("d", "in = t.c.id")}
    data "t" "direct" { in = t.b.id }\ndata "t" "indirect" { in = local.b }`;
  const { value: blueprint } = await blueprintOf(main);
  const relations = new Relations(blueprint);
  const at = (address) => blueprint.resources.get(address);
  expect(relations.dependencies(at("t.d"))).toEqual(["t.a", "t.b", "t.c"]);
  const heirs = relations.inheritCreateFirstFrom([at("t.c")]);
  expect(["t.a", "t.c", "t.d"].map((address) => heirs.has(at(address)))).toEqual([true, false, false]);
  expect(
    ["data.t.direct", "data.t.indirect"].map((address) =>
      relations.heldBackBy(at(address)).map((other) => other.address),
    ),
  ).toEqual([["t.b"], []]);
});
