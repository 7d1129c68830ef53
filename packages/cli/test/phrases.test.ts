// Each pattern is what the named tool looks for. They are written out here, so that a change to the table fails.
import { project } from "./harness.js";

const ONE = { "main.tf": 'resource "terraform_data" "a" {}' };
const all = ({ out, err }) => out + err;

test.each([
  ["Atlantis", "version", ONE, /OpenTofu v\d+\.\d+\.\d+(\s.*)?\n/],
  ["Terragrunt and CDKTF", "-v", ONE, /^OpenTofu v1\.\d+\.\d+/],
  ["tfcmt", "plan", ONE, /^OpenTofu will perform the following actions:\n[^]* will be created$[^]*^Plan: 1[^]*^─────/m],
  ["Atlantis", "plan", ONE, /Plan: 1 to add, 0 to change, 0 to destroy\./],
  ["Atlantis", "plan", { "main.tf": "" }, /^No changes\. Your infrastructure matches the configuration\./m],
  [
    "Terratest",
    "plan",
    { "main.tf": 'output "a" { value = 1 }' },
    /^Changes to Outputs:$.*You can apply this plan.+without changing any real infrastructure/ms,
  ],
  ["Terratest", "apply -auto-approve", ONE, /^Apply complete! Resources: 1 added, 0 changed, 0 destroyed\./m],
  ["Terratest", "destroy -auto-approve", ONE, /Destroy complete! Resources: 0 destroyed\./],
  ["CDKTF", "apply", ONE, /Do you want to perform these actions/],
  [
    "CDKTF",
    "plan -input=false",
    { "main.tf": 'variable "a" {}' },
    /Error: No value for required variable[^]*The root module input variable "a" is not set, and has no default/,
  ],
  ["terraform-exec", "plan a", ONE, /Too many command line arguments/],
  ["terraform-exec", "plan", {}, /Error: No configuration files/],
  [
    "terraform-exec",
    "plan",
    { "main.tf": "a = 1\nb {}" },
    /Error: Unsupported argument[^]*Error: Unsupported block type/,
  ],
  ["terraform-exec", "workspace select a", ONE, /Workspace "a" doesn't exist\./],
  ["terraform-exec", "workspace new default", ONE, /Workspace "default" already exists/],
  ["terraform-exec", "show main.tf", ONE, /Error: Failed to read the given file as a state or plan file/],
  ["terraform-exec", "force-unlock -force a", ONE, /Failed to unlock state: /],
])("%s understands `%s`", async (_, line, files, pattern) => {
  expect(all(await project(files).yuba(line))).toMatch(pattern);
});

test("CDKTF finds the questions of destroy and of moving a state", async () => {
  const { ok, yuba, write } = project(ONE);
  await ok("apply -auto-approve");
  expect(all(await yuba("destroy"))).toContain("Do you really want to destroy all resources?");
  write("backend.tf", 'terraform {\nbackend "local" { path = "moved" }\n}');
  expect(all(await yuba("init"))).toContain("Do you want to copy existing state to the new backend");
});
