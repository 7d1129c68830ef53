import { readdirSync } from "node:fs";
import { project } from "./harness.js";

const MAIN = `
resource "terraform_data" "a" { input = terraform.workspace }
resource "terraform_data" "b" { count = 2 }
output "where" { value = terraform_data.a.output }`;

const backend = (settings) => `terraform {\n backend "local" {\n${settings}\n }\n}`;

async function applied(files = {}) {
  const made = project({ "main.tf": MAIN, ...files });
  await made.ok("init");
  await made.ok("apply -auto-approve");
  return made;
}

describe("edits", () => {
  test("each keeps a backup of its own, and a dry run changes nothing", async () => {
    const { ok, directory } = await applied();
    await ok("state rm -dry-run terraform_data.a");
    await ok("state mv terraform_data.a terraform_data.c");
    await ok("state rm terraform_data.b[0]");
    expect(await ok("state list")).toBe("terraform_data.b[1]\nterraform_data.c\n");
    expect(readdirSync(directory).filter((name) => /^terraform\.tfstate\.\d+\.backup$/.test(name))).toHaveLength(2);
  });

  test("a move to another file that is refused leaves both whole", async () => {
    const { ok, yuba } = await applied();
    await ok("state mv -state-out=other.tfstate terraform_data.b[0] terraform_data.x");
    expect((await yuba("state mv -state-out=other.tfstate terraform_data.a terraform_data.x")).code).toBe(1);
    expect(await ok("state list")).toBe("terraform_data.a\nterraform_data.b[1]\n");
    expect(await ok("state list -state=other.tfstate")).toBe("terraform_data.x\n");
  });

  test("taint, untaint and import", async () => {
    const { ok, yuba } = await applied();
    await ok("taint terraform_data.b[1]");
    expect(await ok("plan")).toContain("terraform_data.b[1] is tainted");
    await ok("untaint terraform_data.b[1]");
    expect((await yuba("taint terraform_data.absent")).code).toBe(1);
    await ok("taint -allow-missing terraform_data.absent");
    await ok("state rm terraform_data.b[0]");
    await ok("import terraform_data.b[0] outside");
    expect(await ok("state list -id=outside")).toBe("terraform_data.b[0]\n");
    expect(await ok("state show terraform_data.b[0]")).toContain('id = "outside"');
  });

  test("push refuses another lineage unless forced", async () => {
    const { ok, yuba } = await applied();
    const input = JSON.stringify({ ...JSON.parse(await ok("state pull")), lineage: "other", resources: [] });
    expect((await yuba("state push -", { input })).code).toBe(1);
    expect((await yuba("state push -force -", { input: "" })).err).toContain("holds no state");
    await ok("state push -force -", { input });
    expect(await ok("state list")).toBe("");
  });

  test("required_version guards edits but not looks", async () => {
    const { ok, yuba, write } = await applied();
    write("version.tf", 'terraform { required_version = ">= 99" }');
    await ok("state list");
    expect((await yuba("state rm terraform_data.a")).code).toBe(1);
  });
});

test("workspaces keep separate states", async () => {
  const { ok, yuba } = await applied();
  await ok("workspace new blue");
  expect(await ok("apply", { input: "yes\n" })).toContain('in workspace "blue"?');
  expect(await ok("workspace list")).toBe("  default\n* blue\n\n");
  expect((await yuba("workspace delete -force blue")).err).toContain("current");
  expect((await yuba("workspace select default", { env: { TF_WORKSPACE: "blue" } })).code).toBe(1);
  await ok("workspace select default");
  expect(await ok("output -raw where")).toBe("default");
  expect((await yuba("workspace delete blue")).err).toContain("terraform_data.b[1]");
  await ok("workspace delete -force blue");
  expect((await yuba("workspace select blue")).code).toBe(1);
});

describe("backends", () => {
  test("a first backend takes over the local state, which is kept as a backup", async () => {
    const { ok, yuba, write, read } = await applied();
    write("backend.tf", backend('path = "moved.tfstate"'));
    expect((await yuba("plan")).err).toContain("Backend initialization required");
    expect((await yuba("init -input=false")).err).toContain("-force-copy");
    const before = read("terraform.tfstate");
    await ok("init", { input: "yes\n" });
    expect([read("terraform.tfstate"), read("terraform.tfstate.backup")]).toEqual(["", before]);
    expect(await ok("plan")).toContain("No changes");
  });

  test("a change needs a decision, and a migration carries every workspace", async () => {
    const { ok, yuba, write } = await applied({ "backend.tf": backend('path = "old.tfstate"\nworkspace_dir = "old"') });
    await ok("workspace new blue");
    await ok("apply -auto-approve");
    write("backend.tf", backend('path = "new.tfstate"\nworkspace_dir = "new"'));
    expect((await yuba("init")).err).toContain("-migrate-state");
    expect((await yuba("init -migrate-state", { input: "no\n" })).code).toBe(1);
    await ok("init -force-copy");
    expect(await ok("output -raw where")).toBe("blue");
    expect(await ok("output -raw -state=new.tfstate where")).toBe("default");
  });

  test("-backend-config is remembered, the last wins, and its text stays text", async () => {
    const { ok, yuba, has } = project({
      "main.tf": MAIN,
      "backend.tf": backend(""),
      settings: 'path = "file.tfstate"',
    });
    await ok(["init", "-backend-config=settings", '-backend-config=path=${a}".tfstate']);
    await ok("init");
    await ok("apply -auto-approve");
    expect(has('${a}".tfstate')).toBe(true);
    expect((await yuba("init -backend-config=pth=x")).err).toContain('Did you mean "path"?');
  });

  test("a mistake in a settings file does not show its lines", async () => {
    const { code, err } = await project({ "backend.tf": backend(""), settings: 'password = "hunter2"' }).yuba(
      "init -backend-config=settings",
    );
    expect([code, err.includes("hunter2")]).toEqual([1, false]);
  });
});
