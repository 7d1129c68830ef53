import { defineProvider, t } from "@yuba/provider-sdk";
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
    "its expression gives another value now, through an edit to it or through one of these inputs @main.tf:5",
    "var.size @main.tf:1",
  ]);
});

test("a resource's address gives its instances that change", async () => {
  expect((await proposal.why("terraform_data.spare")).flatMap(flat)).toEqual([
    "terraform_data.spare[1] is deleted @main.tf:14",
    "count no longer reaches its index @main.tf:14",
    "it may come from an edit, or from one of these inputs @undefined:undefined",
    "var.size @main.tf:1",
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

/** The root causes of `terraform_data.a`'s change, in a saved plan, when its input is edited or a file changes. */
async function causes(before, after, change = {}) {
  const [backend, world] = [memoryBackend(), { size: 1, name: "x" }];
  const provider = defineProvider().dataSource("world_fact", {
    attributes: { size: t.number().computed(), name: t.string().computed() },
    read: () => world,
  });
  const engine = (input) => {
    const source = `variable "v" { default = 1 }\ndata "world_fact" "f" {}\nresource "terraform_data" "a" {\ninput = ${input}\n}`;
    return new Engine({ backend, providers: { "hashicorp/world": provider.factory }, files: { "main.tf": source } });
  };
  await engine(before).apply();
  Object.assign(world, change);
  const saved = await engine(after).loadPlan(await (await engine(after).plan()).value.save());
  return (await saved.value.why("terraform_data.a")).flatMap(flat).slice(2);
}

test("an edit beside a variable is not blamed on the variable", async () => {
  expect(await causes("{\na = var.v\nb = [var.v, 1]\n}", "{\na = var.v\nb = [var.v, 2]\n}")).toEqual([
    "the configuration gives it another value than the state has @main.tf:6",
  ]);
  expect(await causes('"${var.v}-a"', '"${var.v}-b"')).toEqual([
    "its expression gives another value now, through an edit to it or through one of these inputs @main.tf:4",
    "var.v @main.tf:1",
  ]);
});

test("a data source is a cause only where it was read with another value", async () => {
  expect(await causes("data.world_fact.f.size", "data.world_fact.f.size + 1", { name: "y" })).toEqual([
    "the configuration gives it another value than the state has @main.tf:4",
  ]);
  expect(await causes("data.world_fact.f.size", "data.world_fact.f.size", { size: 2 })).toEqual([
    "data.world_fact.f.size was read with another value than the state has @main.tf:2",
  ]);
});
