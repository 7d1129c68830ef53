// Common mistakes. Each message must give the cause and the next step.
import { project } from "./harness.js";

const thing = (name, body = "") => `resource "terraform_data" "${name}" {\n${body}\n}\n`;
const output = (value) => `output "o" { value = ${value} }\n`;
const words = ({ out, err }) => (out + err).replace(/\s+/g, " ");

test.each([
  [output("vars.a"), /Did you mean var\.a\?/],
  [output("locals.a"), /Did you mean local\.a\?/],
  [output("var.a"), /Declare it in a "variable" block/],
  [output("a"), /in quotes.*var\.a/],
  [output("terraform_data.a"), /Declare it here/],
  [output("{ first = 1 }.other"), /It has: first\./],
  [output('"a${[1]}"'), /join\(\) or jsonencode\(\)/],
  [thing("a", "count = 0") + output("terraform_data.a[0].id"), /is empty.*count = 0/],
  [thing("a", "lifecycle = {}"), /write "lifecycle \{ \.\.\. \}"/],
  [thing("a", "input = terraform_data.a.id"), /in a local/],
  [thing("a", 'for_each = toset([sensitive("a")])'), /nonsensitive\(\)/],
  [
    thing("a") + thing("b", "for_each = toset([terraform_data.a.id])"),
    /terraform_data\.a\.id is a string, known only after apply.*keys are fixed/,
  ],
  ['resource "null_resource" "a" {}', /Provider not installed.*yuba init/],
])("%j", async (source, message) => expect(words(await project({ "main.tf": source }).yuba("plan"))).toMatch(message));

test("a variable whose value cannot be read is not also called unset", async () => {
  const { err } = await project({ "main.tf": 'variable "a" {}', "terraform.tfvars": 'a = upper("x")' }).yuba("plan");
  expect(err.match(/Error: .*/g)).toEqual([
    "Error: Variable has no usable value",
    "Error: No function can be called here",
  ]);
});

test.each([
  [
    'output.o == { a = 2, b = ["x", "y", "z"] }',
    '["a"] is 1 on the left, 2 on the right │ the difference at ["b"][2] is nothing on the left, "z" on the right',
  ],
  ['tolist(output.o.b) == ["x", "y"]', "only the type: list of string on the left, tuple on the right"],
  ["sensitive(output.o) == {}", "difference is a secret on the left, {} on the right"],
])("a failed %s shows the difference", async (condition, difference) => {
  const run = `run "r" {\nassert {\ncondition = ${condition}\nerror_message = "No."\n}\n}`;
  const { yuba } = project({ "main.tf": output('{ a = 1, b = ["x", "y"] }'), "a.tftest.hcl": run });
  expect(words(await yuba("test"))).toContain(difference);
});

test("help is a command too", async () => {
  const { ok } = project();
  expect([await ok("help"), await ok("help state mv")]).toEqual([await ok("-help"), await ok("state mv -help")]);
});

test.each(["view -out=a.html -destroy saved", "why -var=a=1 terraform_data.a saved"])("%s is refused", async (line) => {
  const { ok, yuba } = project({ "main.tf": thing("a") });
  await ok("plan -out=saved");
  expect(await yuba(line)).toMatchObject({ code: 1, err: expect.stringContaining("as it was made") });
});
