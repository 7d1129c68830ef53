import { copyFileSync, existsSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { buildSync } from "esbuild";
import { windowsNode, wine } from "./wine.js";

jest.setTimeout(240_000);
const windows = wine();
const read = (path) => readFileSync(windows.at(path), "utf8");

// The provider's program is a copy of Node.js, which NODE_OPTIONS makes load this.
const PROVIDER = `
import { appendFileSync, existsSync, rmSync, writeFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { defineProvider, t } from "@yuba/provider-sdk";

if (process.execPath.includes("terraform-provider-")) {
  appendFileSync("C:/providers.txt", process.pid + " ");
  defineProvider().resource("disk_file", {
    attributes: { path: t.string() },
    async create({ path }) {
      if (existsSync(path + ".hold")) writeFileSync(path + ".waiting", String(process.ppid));
      while (existsSync(path + ".hold")) await sleep(50);
      writeFileSync(path, "made");
    },
    read: ({ path }) => (existsSync(path) ? {} : null),
    delete: ({ path }) => rmSync(path),
  }).serve(process);
}`;
const REQUIRED = 'terraform {\n required_providers {\n disk = { source = "example.test/yuba/disk" }\n }\n}\n';
const ENV = { APPDATA: "C:\\roaming", NODE_OPTIONS: "--require C:/provider.cjs" };

const yuba = (folder, line) => windows.yuba(folder, line.split(" "), ENV);
async function ok(folder, line) {
  const result = await yuba(folder, line);
  expect(result).toMatchObject({ code: 0, err: "" });
  return result.out;
}

async function liveProviders() {
  const ids = read("providers.txt").trim().split(" ").map(Number);
  const alive = `[${ids}].filter((id) => { try { return process.kill(id, 0) && id !== process.pid && id !== process.ppid } catch {} }).length`;
  rmSync(windows.at("providers.txt"));
  return Number((await windows.node("", ["-p", alive])).out);
}

beforeAll(() => {
  const options = { bundle: true, write: false, platform: "node", conditions: ["@yuba/source"] };
  windows.write(
    "provider.cjs",
    buildSync({ ...options, stdin: { contents: PROVIDER, resolveDir: __dirname } }).outputFiles[0].text,
  );
  const program = "mirror/example.test/yuba/disk/1.0.0/windows_amd64/terraform-provider-disk_v1.0.0.exe";
  windows.write(program, "");
  copyFileSync(windowsNode, windows.at(program));
  windows.write("roaming/tofu.rc", 'provider_installation {\n filesystem_mirror { path = "C:\\\\mirror" }\n}\n');
});

test("paths, file functions, modules by drive letter and local-exec", async () => {
  windows.write("shared modules/name/main.tf", 'output "text" { value = file("${path.module}/text.txt") }');
  windows.write("shared modules/name/text.txt", "far");
  windows.write("site/near/by/main.tf", 'output "where" { value = path.module }');
  windows.write("site/data/deep/a.txt", "a");
  windows.write(
    "site/main.tf",
    String.raw`
    module "near" { source = ".\\near\\by" }
    module "far" { source = "C:\\shared modules\\name" }
    resource "terraform_data" "a" {
      provisioner "local-exec" {
        command     = "echo %WORD%> said.txt"
        working_dir = "data\\deep"
        environment = { WORD = "hello" }
      }
    }
    output "all" {
      value = [
        module.near.where, module.far.text, path.cwd, abspath("data\\..\\x"), basename("C:\\a\\b.txt"), dirname("C:/a/b/c"),
        file("data\\deep\\a.txt"), file("C:/site/data/deep/a.txt"), fileexists("C:\\none"), fileset("C:\\site\\data", "**/a.*"),
      ]
    }`.replaceAll("\n", "\r\n"),
  );
  await ok("site", "init");
  await ok("", "-chdir=C:\\site apply -auto-approve");
  await ok("site", "apply -auto-approve");
  expect(JSON.parse(await ok("site", "output -json all"))).toEqual([
    "near/by",
    "far",
    "C:/site",
    "C:/site/x",
    "b.txt",
    "C:\\a\\b",
    "a",
    "a",
    false,
    ["deep/a.txt"],
  ]);
  expect(read("site/data/deep/said.txt")).toBe("hello\r\n");
});

test("a provider from %APPDATA%'s mirror, a held lock, a kill and the recovery from it", async () => {
  const files = 'resource "disk_file" "a" { path = "a" }\nresource "disk_file" "b" { path = "${disk_file.a.path}b" }';
  windows.write("work/main.tf", REQUIRED + files);
  windows.write("work/ab.hold", "");
  await ok("work", "init");
  let ended;
  const killed = yuba("work", "apply -auto-approve").then((result) => (ended = result));
  while (!ended && !existsSync(windows.at("work/ab.waiting"))) await sleep(100);
  expect(ended).toBeUndefined();
  expect(await yuba("work", "plan")).toMatchObject({ code: 1, err: expect.stringMatching(/lock/i) });
  expect((await yuba("work", "state list")).out).toBe("disk_file.a\n");

  await windows.node("", ["-e", `process.kill(${read("work/ab.waiting")})`]);
  expect((await killed).code).not.toBe(0);
  expect(await liveProviders()).toBe(0);
  rmSync(windows.at("work/ab.hold"));
  expect((await yuba("work", "plan")).out).toContain("disk_file.b was being created");
  await ok("work", "state settle -all");
  expect(await ok("work", "apply -auto-approve")).toContain("1 added");
  expect(await ok("work", "state list")).toBe("disk_file.a\ndisk_file.b\n");

  await ok("work", "destroy -auto-approve");
  expect(await liveProviders()).toBe(0);
  expect(JSON.parse(read("work/terraform.tfstate")).resources).toEqual([]);
  expect(readdirSync(windows.at("work")).filter((name) => /^(a|ab|\.terraform\.tfstate.*)$/.test(name))).toEqual([]);
});

test("two workspaces cannot share a folder on a disk that is blind to case", async () => {
  windows.write("spaces/main.tf", "");
  await ok("spaces", "workspace new live");
  expect(await yuba("spaces", "workspace new LIVE")).toMatchObject({ code: 1, err: expect.stringContaining("case") });
});
