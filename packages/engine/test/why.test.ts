import { memoryBackend } from "@yuba/state";
import { Engine } from "../src/index.js";

const files = {
  "main.tf": `variable "size" { default = 1 }
variable "password" { sensitive = true }
locals { name = "db-\${var.size}" }
resource "terraform_data" "db" {
  triggers_replace = local.name
}
module "app" {
  source = "./app"
  count  = 2
  db     = terraform_data.db.id
}
resource "terraform_data" "dns" { input = module.app[1].id }
resource "terraform_data" "login" { input = var.password }
resource "terraform_data" "spare" { count = 3 - var.size }`,
  "app/main.tf": `variable "db" {}
resource "terraform_data" "server" { triggers_replace = var.db }
output "id" { value = terraform_data.server.id }`,
};

const flat = ({ text, location, because }) => [
  `${text} @${location?.filename}:${location?.line}`,
  ...because.flatMap(flat),
];

let proposal;
beforeAll(async () => {
  const backend = memoryBackend();
  await new Engine({ files, backend, variables: { password: "old-secret" } }).apply();
  const engine = new Engine({ files, backend, variables: { size: 2, password: "new-secret" } });
  proposal = (await engine.loadPlan(await (await engine.plan()).value.save())).value;
});

test("a change is traced through modules and locals to a variable", async () => {
  expect((await proposal.why("terraform_data.dns")).flatMap(flat)).toEqual([
    "terraform_data.dns is updated @main.tf:12",
    "input is unknown until apply @main.tf:12",
    "module.app[1].terraform_data.server is replaced @app/main.tf:2",
    "triggers_replace is unknown until apply, which forces replacement @app/main.tf:2",
    "terraform_data.db is replaced @main.tf:4",
    'triggers_replace changes from "db-1" to "db-2", which forces replacement @main.tf:5',
    "it comes from var.size @main.tf:1",
  ]);
});

test("a resource's address gives its instances that change", async () => {
  expect((await proposal.why("terraform_data.spare")).flatMap(flat)).toEqual([
    "terraform_data.spare[1] is deleted @main.tf:14",
    "count no longer reaches its index @main.tf:14",
    "it comes from var.size @main.tf:1",
  ]);
});

test("a secret is named but not shown", async () => {
  const told = JSON.stringify(await proposal.why("terraform_data.login"));
  expect(told).toContain("var.password");
  expect(told).not.toContain("-secret");
});

test("an address that the plan lacks gets a suggestion", () =>
  expect(proposal.why("terraform_data.dnz")).rejects.toMatchObject({
    diagnostics: [{ detail: expect.stringContaining('"terraform_data.dns"') }],
  }));
