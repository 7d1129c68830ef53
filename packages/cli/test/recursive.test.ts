import { jsonLines, project } from "./harness.js";

const BACKEND = 'terraform {\n backend "local" {}\n}\n';
const reads = (
  root,
) => `data "terraform_remote_state" "it" {\n backend = "local"\n config = { path = "../${root}/terraform.tfstate" }\n}
  locals { it = data.terraform_remote_state.it.outputs }\n`;
const FILES = {
  "network/main.tf": `${BACKEND}variable "region" { default = "south" }
    resource "terraform_data" "vpc" { triggers_replace = var.region }
    output "id" { value = terraform_data.vpc.id }
    output "zone" { value = "zone-\${var.region}" }
    output "password" {\n value = "hunter2-\${var.region}"\n sensitive = true\n}`,
  "app/main.tf": `${BACKEND}${reads("network")}
    resource "terraform_data" "server" {
      triggers_replace = local.it.id
      input = { url = "db://\${local.it.password}", zone = local.it.zone }
    }
    output "url" { value = terraform_data.server.input.url }`,
  "web/main.tf": `${BACKEND}${reads("app")}resource "terraform_data" "page" { input = upper(local.it.url) }`,
  "idle/main.tf": BACKEND,
};

async function initialized() {
  const site = project(FILES);
  await site.ok("init -recursive");
  return site;
}

test("one question covers all roots, each shown under its name", async () => {
  const site = await initialized();
  const out = await site.ok("apply -recursive", { input: "yes\n" });
  expect(out).toMatch(
    /Root network[^]*Root app[^]*Root web[^]*Unchanged: idle\n\nTotal: 3 to add[^]*app: terraform_data.server: Creating[^]*3 added[^]*Outputs of network/,
  );
  expect(JSON.parse(await site.ok("output -recursive -json zone"))).toMatchObject({
    network: { zone: { value: "zone-south" } },
    app: {},
  });
  expect(await site.ok("graph -recursive")).toContain('"app" -> "network"');
  expect(await site.ok("plan -recursive -detailed-exitcode")).toContain("No changes.");
});

test("what comes from another root's sensitive output is hidden, and each root still stands alone", async () => {
  const site = await initialized();
  const shown = [
    await site.ok("apply -recursive -auto-approve"),
    await site.ok("plan -recursive -var=region=north -out=p"),
  ];
  expect(shown[1]).toContain('"zone-south" -> "zone-north"');
  for (const line of ["show p", "why terraform_data.page p", "apply -json p"]) shown.push(await site.ok(line));
  await site.ok("view -out=page.html p");
  for (const root of ["app", "web"]) await site.ok(`-chdir=${root} plan -detailed-exitcode`);
  site.write("web/main.tf", BACKEND + reads("app") + 'resource "terraform_data" "page" { input = "plain" }');
  shown.push(site.read("page.html"), await site.ok("plan -recursive -root=network -root=app -destroy"));
  expect(shown.join("\n").match(/.*hunter2.*/gi)).toBeNull();
  expect(await site.ok("show -show-sensitive p")).toContain("db://hunter2-north");
});

test("-json messages name their root, and the total none", async () => {
  const site = await initialized();
  const messages = jsonLines(await site.ok("apply -recursive -auto-approve -json"));
  const rootsOf = (wanted) => messages.filter(({ type }) => type === wanted).map(({ root }) => root);
  expect(rootsOf("planned_change")).toEqual(["network", "app", "app", "web", "web"]);
  expect(rootsOf("apply_complete").slice(-5)).toEqual(["network", "app", "app", "web", "web"]);
  expect(rootsOf("change_summary")).toEqual(["network", "app", "idle", "web", undefined, undefined]);
});

test("Markdown for a pull request says which readers are left out", async () => {
  const site = await initialized();
  expect(await site.ok("plan -root=network -summary -format=markdown")).toMatch(
    /^### `network`[^]*\*\*Incomplete:\*\*.*\n\n- `app reads network/,
  );
});

test.each([
  ["plan -recursive -target=terraform_data.vpc", "-target is for one root"],
  ["apply -recursive -auto-approve -var=regoin=north", 'Did you mean "region"'],
  ["apply -root=app p", "-root cannot be used"],
  ["apply -recursive app/main.tf", "not a plan of many roots"],
])("%s is refused", async (line, message) => {
  const { code, err } = await (await initialized()).yuba(line);
  expect([code, err.replace(/[│\s]+/g, " ")]).toEqual([1, expect.stringContaining(message)]);
});

test("validate gives paths from the working directory", async () => {
  const site = await initialized();
  site.write("app/more.tf", 'output "x" { value = var.missing }');
  expect(JSON.parse((await site.yuba("validate -recursive -json")).out).diagnostics).toMatchObject([
    { root: "app", range: { filename: "app/more.tf" } },
  ]);
});

test("a terminal shows the roots that are at work", async () => {
  const site = project({
    "slow/main.tf": `${BACKEND}resource "terraform_data" "a" {\n provisioner "local-exec" { command = "sleep 0.4" }\n}`,
  });
  await site.ok("init -recursive");
  expect(await site.ok("apply -recursive -auto-approve -no-color", { screen: { columns: 100, rows: 30 } })).toMatch(
    /Applying {2}0\/1 roots done[^]*slow: terraform_data.a[^]*in slow/,
  );
});
