import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { PassThrough } from "node:stream";
import { run } from "@yuba/cli";
import { certificate } from "./servers.js";
import { folder, serve, unique } from "./support.js";
import { workspaceServer } from "./workspace-server.js";

const server = workspaceServer();
let hostname, env;
beforeAll(async () => {
  const { paths, pem } = certificate();
  hostname = `127.0.0.1:${(await serve(server.handle, pem)).port}`;
  env = { SSL_CERT_FILE: paths.cert, TF_CLI_CONFIG_FILE: "cli.tfrc" };
});

function make() {
  const directory = folder();
  const write = (name, content) => writeFileSync(join(directory, name), content);
  write("main.tf", 'resource "terraform_data" "a" {}\noutput "w" { value = terraform.workspace }');
  write("cli.tfrc", `credentials "${hostname}" { token = "dummy-token" }`);
  async function yuba(line) {
    const [stdin, stdout, stderr] = [new PassThrough().end(), new PassThrough(), new PassThrough()];
    const code = await run(line.split(" "), {
      cwd: directory,
      env: { HOME: directory, ...env },
      stdin,
      stdout,
      stderr,
    });
    return { code, out: String(stdout.read() ?? ""), err: String(stderr.read() ?? "") };
  }
  async function ok(line) {
    const result = await yuba(line);
    expect(result).toMatchObject({ code: 0, err: "" });
    return result.out;
  }
  return { directory, write, yuba, ok };
}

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
  expect(readFileSync(join(used.directory, "terraform.tfstate"), "utf8")).toContain("terraform_data");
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
