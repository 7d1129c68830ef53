import { certificate } from "../../backends/test/servers.js";
import { serve, unique } from "../../backends/test/support.js";
import { workspaceServer } from "../../backends/test/workspace-server.js";
import { project } from "./harness.js";

const server = workspaceServer();
let hostname, env;
beforeAll(async () => {
  const { paths, pem } = certificate();
  hostname = `127.0.0.1:${(await serve(server.handle, pem)).port}`;
  env = { SSL_CERT_FILE: paths.cert, TF_CLI_CONFIG_FILE: "cli.tfrc" };
});

const make = () =>
  project(
    {
      "main.tf": 'resource "terraform_data" "a" {}\noutput "w" { value = terraform.workspace }',
      "cli.tfrc": `credentials "${hostname}" { token = "dummy-token" }`,
    },
    env,
  );
const cloud = (workspaces) =>
  `terraform {\n cloud {\n hostname = "${hostname}"\n organization = "acme"\n workspaces { ${workspaces} }\n}\n}`;

test("a state moves to a named workspace, is read from there, and moves back", async () => {
  const [{ ok, write }, reader, name] = [make(), make(), unique()];
  await ok("apply -auto-approve");
  write("cloud.tf", cloud(`name = "${name}"`));
  await ok("init -force-copy");
  expect(await ok("apply -auto-approve")).toContain("0 added");
  const config = `{ hostname = "${hostname}", organization = "acme", workspaces = { name = "${name}" } }`;
  reader.write(
    "main.tf",
    `data "terraform_remote_state" "r" {\n backend = "remote"\n config = ${config}\n}\noutput "w" { value = data.terraform_remote_state.r.outputs.w }`,
  );
  expect(await reader.ok("apply -auto-approve")).toContain(name);
  write("cloud.tf", "");
  await ok("init -migrate-state -force-copy");
  expect([await ok("workspace show"), await ok("state list")]).toEqual(["default\n", "terraform_data.a\n"]);
});

test("with tags, the first workspace is made after init, and a default state is not left behind unnoticed", async () => {
  const [fresh, used, tags] = [make(), make(), `tags = ["${unique()}"]`];
  await used.ok("apply -auto-approve");
  for (const { write, yuba } of [used, fresh]) {
    write("cloud.tf", cloud(tags));
    expect((await yuba("init -force-copy")).err).toContain("yuba workspace new");
  }
  expect(used.read("terraform.tfstate")).toContain("terraform_data");
  await fresh.ok(`workspace new -state=${used.directory}/terraform.tfstate ${unique()}`);
  await fresh.ok("init");
  expect(await fresh.ok("apply -auto-approve")).toContain("0 added");
});

test("a workspace that is set to remote execution is read, but not planned, even without a lock", async () => {
  const [{ ok, write, yuba }, name] = [make(), unique()];
  server.add(name, "remote");
  write("cloud.tf", cloud(`name = "${name}"`));
  await ok("init");
  for (const line of ["plan -lock=false", "apply -auto-approve"])
    expect((await yuba(line)).err).toContain("Remote execution is not supported");
});

test("init -backend=false needs no key for an encrypted state", async () => {
  const { ok, write } = make();
  write(
    "key.tf",
    `variable "key" {}\nterraform {\n encryption {\n key_provider "pbkdf2" "k" { passphrase = var.key }\n method "aes_gcm" "m" { keys = key_provider.pbkdf2.k }\n state { method = method.aes_gcm.m }\n}\n}`,
  );
  await ok("apply -auto-approve -var=key=sixteen-or-more-bytes");
  expect(await ok("init -backend=false")).not.toContain("var.key");
  await ok("init -backend=false -var=key=another-long-passphrase");
});
