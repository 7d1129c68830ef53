import { copyFileSync, linkSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { project } from "./harness.js";

async function applied() {
  const site = project({
    "main.tf": 'resource "terraform_data" "a" {}',
    "child/child.tf": "",
    "prod.tfvars": "",
    "settings.txt": "",
    "shared.txt": "",
    ".terraform.lock.hcl": "",
    ".terraform/journal/other.journal": "",
    ".terraform.journal/other": "",
    ".terraform/environment": "default",
    "torn.tfstate.backup": "{",
  });
  await site.ok("apply -auto-approve");
  await site.ok("plan -out=saved");
  const at = (name) => join(site.directory, name);
  copyFileSync(at("terraform.tfstate"), at("renamed.json"));
  symlinkSync("main.tf", at("symbolic"));
  symlinkSync("shared.txt", at("shared.tf"));
  linkSync(at("child/child.tf"), at("hard"));
  const contents = () =>
    readdirSync(site.directory, { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile())
      .map(({ parentPath, name }) => [name, readFileSync(join(parentPath, name), "latin1")]);
  return { ...site, contents };
}

test.each([
  "plan -out=child/../terraform.tfstate",
  "plan -out=renamed.json",
  "plan -out=torn.tfstate.backup",
  "plan -out=symbolic",
  "plan -out=shared.txt",
  "plan -out=hard",
  "plan -out=prod.tfvars",
  "plan -out=.terraform.lock.hcl",
  "plan -out=.terraform/environment",
  "plan -out=.terraform/journal/other.journal",
  "plan -out=.terraform.journal/other",
  "plan -var-file=settings.txt -out=settings.txt",
  "plan -out=new -json-into=./new",
  "plan -generate-config-out=child/terraform.tfstate",
  "apply -json-into=saved saved",
  "apply -auto-approve -state-out=main.tf",
  "apply -auto-approve -backup=terraform.tfstate",
  "apply -auto-approve -state=renamed.json -backup=renamed.json",
  "state mv -state-out=other -backup-out=main.tf terraform_data.a terraform_data.b",
  "init -json-into=main.tf -no-such-flag",
  "output -json-into=terraform.tfstate",
  "show -json-into=renamed.json",
  "test -junit-xml=main.tf",
  "view -out=child/child.tf",
])("%s is refused, and changes nothing", async (line) => {
  const { yuba, contents } = await applied();
  const before = contents();
  expect(await yuba(line)).toMatchObject({ code: 1, err: expect.stringContaining("would overwrite") });
  expect(contents()).toEqual(before);
});

test("the log is not added to a state", async () => {
  const { yuba, contents } = await applied();
  const before = contents();
  expect((await yuba("plan", { env: { TF_LOG: "info", TF_LOG_PATH: "terraform.tfstate" } })).code).toBe(1);
  expect(contents()).toEqual(before);
});

test.each([
  "plan -out=plan.tfstate -json-into=log.json",
  "plan -out=/dev/null -json-into=/dev/null",
  "show -json-into=state.json",
  "apply -auto-approve -replace=terraform_data.a -state=renamed.json -state-out=renamed.json -backup=old.tfstate",
])("%s can be run again", async (line) => {
  const { yuba } = await applied();
  expect([(await yuba(line)).code, (await yuba(line)).code]).toEqual([0, 0]);
});
