// The language of OpenTofu 1.12.
import { spawnSync } from "node:child_process";
import { jsonLines } from "./harness.js";
import { changing, peer, peerEnvironment, realProject, withMoto } from "./peers.js";

const file = (lifecycle) =>
  `resource "local_file" "a" {\n filename = "a.txt"\n content = "a"\n lifecycle { ${lifecycle} }\n}\n`;

test("prevent_destroy takes a variable", async () => {
  const site = await realProject(`variable "guard" { default = true }\n${file("prevent_destroy = var.guard")}`);
  await site.ok("apply -auto-approve");
  expect(await site.yuba("destroy -auto-approve")).toMatchObject({
    code: 1,
    err: expect.stringContaining("prevent_destroy"),
  });
  await site.ok("destroy -auto-approve -var guard=false");
  expect(site.has("a.txt")).toBe(false);
});

test("destroy = false forgets an object, even once its block is gone", async () => {
  const site = await realProject(file("destroy = false"));
  await site.ok("apply -auto-approve");
  site.write("main.tf", "");
  expect(changing(await site.planned())).toEqual(["forget local_file.a"]);
  await site.ok("apply p");
  expect([site.has("a.txt"), await site.ok("state list")]).toEqual([true, ""]);
});

test("the language block, const variables and -json-into", async () => {
  const main = (version) => `
    language {
      compatible_with { opentofu = "${version}" }
    }
    variable "folder" {
      const   = true
      default = "pets"
    }
    module "pets" { source = "./\${var.folder}" }`;
  const site = await realProject(main(">= 1.12"), { "pets/main.tf": 'resource "random_pet" "a" {}' });
  expect(await site.ok("apply -auto-approve -json-into=log.json")).toContain("1 added");
  expect(jsonLines(site.read("log.json")).map(({ type }) => type)).toContain("apply_complete");
  site.write("main.tf", main(">= 2"));
  expect(await site.yuba("plan")).toMatchObject({ code: 1, err: expect.stringContaining(">= 2") });
});

test("an object is imported by its identity, and keeps it through turns with Terraform and OpenTofu", async () => {
  await withMoto(async (url) => {
    const site = await realProject(`
      terraform {
        required_providers {
          aws = { source = "registry.opentofu.org/hashicorp/aws" }
        }
      }
      provider "aws" {
        region                      = "eu-west-1"
        access_key                  = "test"
        secret_key                  = "test"
        skip_credentials_validation = true
        skip_metadata_api_check     = true
        endpoints {
          logs = "${url}"
          iam  = "${url}"
          sts  = "${url}"
        }
      }
      resource "aws_cloudwatch_log_group" "a" { name = "audit" }`);
    await site.ok("apply -auto-approve");
    await site.ok("state rm aws_cloudwatch_log_group.a");
    site.write("import.tf", 'import {\n to = aws_cloudwatch_log_group.a\n identity = { name = "audit" }\n}');
    expect(await site.ok("apply -auto-approve")).toMatch(/1 imported, 0 added, 0 changed/);

    const identity = () => JSON.parse(site.read("terraform.tfstate")).resources[0].instances[0].identity;
    const expected = { account_id: "123456789012", name: "audit", region: "eu-west-1" };
    expect(identity()).toEqual(expected);
    const turn = (tool, ...words) => {
      const env = { ...peerEnvironment, PATH: process.env.PATH, HOME: site.home, CHECKPOINT_DISABLE: "1" };
      const { status, stderr } = spawnSync(peer(tool), words, { cwd: site.directory, env, encoding: "utf8" });
      expect([status, stderr]).toEqual([0, ""]);
    };
    const retain = (days) =>
      site.write(
        "main.tf",
        site.read("main.tf").replace(/name = "audit"[^}]*/, `\nname = "audit"\nretention_in_days = ${days}\n`),
      );
    site.write("import.tf", "");
    retain(1);
    turn("terraform", "apply", "-auto-approve");
    retain(3);
    expect((await site.planned()).prior_state.values.root_module.resources[0].identity).toEqual(expected);
    await site.ok("apply p");
    expect(identity()).toEqual(expected);
    retain(5);
    turn("tofu", "apply", "-auto-approve");
    expect(identity()).toBeUndefined();
    await site.ok("apply -auto-approve");
    expect(identity()).toEqual(expected);
    await site.ok("destroy -auto-approve");
  });
}, 300_000);
