import { project } from "./harness.js";

test("an output's type converts its value and fills in defaults", async () => {
  const { ok } = project({
    "main.tf": `output "o" {
      type  = object({ port = number, host = optional(string, "here") })
      value = { port = convert("80", string) }
    }`,
  });
  await ok("apply -auto-approve");
  expect(JSON.parse(await ok("output -json o"))).toEqual({ port: 80, host: "here" });
});

test.each([
  ["", "sensitive(1)", false],
  ["-show-sensitive", "sensitive(1)", true],
  ["-show-sensitive", "terraform.applying ? 1 : 1", false],
])("whether apply %s shows what a provisioner makes of %s", async (flag, value, shown) => {
  const { ok } = project({
    "main.tf": `resource "terraform_data" "a" {
      provisioner "local-exec" { command = "echo hunter$((1 + \${${value}}))" }
    }`,
  });
  expect((await ok(`apply -auto-approve ${flag}`.trim())).includes("hunter2")).toBe(shown);
});
