import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { project } from "./harness.js";
import { peer, peerEnvironment, withMoto } from "./peers.js";

const access = `region = "eu-west-1"
  access_key = "test"
  secret_key = "test"
  skip_credentials_validation = true
  skip_metadata_api_check = true
  skip_requesting_account_id = true`;

function rootAt(url, name, reads, text) {
  const store = (key, endpoint) =>
    `bucket = "states"\nkey = "${key}"\nendpoints = { s3 = "${endpoint}" }\nuse_path_style = true\n${access}`;
  // The two sides spell the server differently.
  const reader = `data "terraform_remote_state" "it" {\nbackend = "s3"\nconfig = {\n${store(reads, `${url}/`)}\n}\n}`;
  return `terraform {\nbackend "s3" {\n${store(name, url)}\nuse_lockfile = true\n}\n}
    provider "aws" {\n${access}\nendpoints {\n${["logs", "ssm", "iam", "sts"].map((service) => `${service} = "${url}"`).join("\n")}\n}\n}
    ${reads ? reader : ""}
    ${text}`;
}

test(
  "three roots on s3 are applied as one, and OpenTofu then finds no changes in any",
  () =>
    withMoto(async (url) => {
      const from = "data.terraform_remote_state.it.outputs";
      const site = project(
        {
          "logs/main.tf": rootAt(
            url,
            "logs",
            undefined,
            `variable "group" {}
          resource "aws_cloudwatch_log_group" "it" { name = var.group }
          output "id" { value = aws_cloudwatch_log_group.it.id }`,
          ),
          "stream/main.tf": rootAt(
            url,
            "stream",
            "logs",
            `resource "aws_cloudwatch_log_stream" "it" {\nname = "web"\nlog_group_name = ${from}.id\n}
          output "arn" { value = aws_cloudwatch_log_stream.it.arn }`,
          ),
          "app/main.tf": rootAt(
            url,
            "app",
            "stream",
            `resource "aws_ssm_parameter" "it" {\nname = "stream"\ntype = "String"\nvalue = ${from}.arn\n}`,
          ),
        },
        peerEnvironment,
      );
      const bucket =
        "<CreateBucketConfiguration><LocationConstraint>eu-west-1</LocationConstraint></CreateBucketConfiguration>";
      expect((await fetch(`${url}/states`, { method: "PUT", body: bucket })).ok).toBe(true);
      await site.ok("init -recursive");
      expect(await site.ok("apply -recursive -auto-approve -var=group=old")).toContain("3 added");
      expect(await site.ok("plan -recursive -var=group=new -out=all.plan")).toContain(
        "Total: 2 to add, 1 to change, 2 to destroy",
      );
      await site.ok("apply all.plan");
      for (const root of ["logs", "stream", "app"]) {
        const env = { ...peerEnvironment, PATH: process.env.PATH, HOME: site.home, TF_VAR_group: "new" };
        const { status, stdout, stderr } = spawnSync(peer("tofu"), ["plan", "-detailed-exitcode", "-no-color"], {
          cwd: join(site.directory, root),
          env,
          encoding: "utf8",
        });
        expect([root, status, stdout + stderr]).toEqual([root, 0, expect.stringContaining("No changes")]);
      }
    }),
  300_000,
);
