import { jsonLines } from "./harness.js";
import { realProject, withMoto } from "./peers.js";

test("a query finds what the state lacks, and what it generates is imported unchanged", async () => {
  await withMoto(async (url) => {
    const provider = `
      provider "aws" {
        region                      = "eu-west-1"
        access_key                  = "test"
        secret_key                  = "test"
        skip_credentials_validation = true
        skip_metadata_api_check     = true
        endpoints {
          logs = "${url}"
          ec2  = "${url}"
          iam  = "${url}"
          sts  = "${url}"
        }
      }
      resource "aws_cloudwatch_log_group" "kept" { name = "kept" }\n`;
    const site = await realProject(`${provider}
      resource "aws_cloudwatch_log_group" "lost" {
        count             = 2
        name              = "lost-\${count.index}"
        retention_in_days = 3
      }
      resource "aws_vpc" "lost" { cidr_block = "10.9.0.0/16" }`);
    await site.ok("apply -auto-approve");
    await site.ok("state rm aws_cloudwatch_log_group.lost aws_vpc.lost");
    site.write("main.tf", provider);
    site.write(
      "find.tfquery.hcl",
      `list "aws_cloudwatch_log_group" "logs" { provider = aws }
      list "aws_vpc" "net" {
        for_each = toset([for found in list.aws_cloudwatch_log_group.logs.data : found.identity.region])
        provider = aws
        config { region = each.key }
      }`,
    );
    const found = jsonLines(await site.ok("query -json")).flatMap((line) => line.list_resource_found ?? []);
    expect(found.map(({ identity, managed_as }) => managed_as ?? identity.name ?? "vpc")).toEqual([
      "aws_cloudwatch_log_group.kept",
      "lost-0",
      "lost-1",
      "vpc",
    ]);
    expect(await site.ok("query -generate-config-out=found.tf")).toContain("name=lost-1,region=eu-west-1");
    expect(await site.ok("apply -auto-approve")).toContain("3 imported, 0 added, 0 changed, 0 destroyed");
    await site.ok("plan -detailed-exitcode");
    expect(await site.ok("query -generate-config-out=more.tf")).toContain("nothing to import");
  });
}, 300_000);
