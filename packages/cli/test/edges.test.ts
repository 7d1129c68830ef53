// Where the command meets the machine: links, encodings, and files that other tools wrote.
import { readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { project } from "./harness.js";

const output = (expression) => `output "it" { value = ${expression} }\n`;

function linked(files, links) {
  const made = project(files);
  for (const [name, target] of Object.entries(links)) symlinkSync(target, join(made.directory, name));
  return made;
}

test("link/.. is the parent of the link's target in every flag", async () => {
  const files = { "main.tf": output('"top"'), "prod/main.tf": output('"prod"'), "prod/app/x": "" };
  const { ok, has, write } = linked(files, { now: "prod/app" });
  expect(await ok("-chdir=now/.. apply -auto-approve")).toContain('it = "prod"');
  expect(await ok("output -raw -state=now/../terraform.tfstate it")).toBe("prod");
  write("main.tf", `variable "v" {}\n${output("var.v")}`);
  write("prod/a.tfvars", 'v = "beside the target"');
  expect(await ok("plan -var-file=now/../a.tfvars -out=now/../saved")).toContain("beside the target");
  expect([has("prod/saved"), has("saved")]).toEqual([true, false]);
  write("main.tf", "broken");
  await ok("validate now/..");
});

test("a module behind a link has its target's path and neighbours", async () => {
  const files = {
    "main.tf": `module "a" { source = "./link" }\n${output("module.a.it")}`,
    "lib/a/main.tf": `module "b" { source = "../b" }\n${output('"${path.module} ${module.b.it}"')}`,
    "lib/b/main.tf": output("path.module"),
  };
  const { ok } = linked(files, { link: "lib/a" });
  await ok("init");
  expect(await ok("plan")).toContain('"lib/a lib/b"');
});

test("path.cwd and abspath keep the shell's spelling, and files are still found from the real folder", async () => {
  const source = output('"${basename(path.cwd)} ${basename(abspath("."))} ${file("../note")}"');
  const { ok, directory } = linked({ "all/41/main.tf": source, "all/note": "real", note: "no" }, { live: "all/41" });
  const cwd = join(directory, "all/41");
  expect(await ok("plan", { cwd, env: { PWD: join(directory, "live") } })).toContain('"live live real"');
  expect(await ok("plan", { cwd, env: { PWD: directory } })).toContain('"41 41 real"');
  expect(await ok("-chdir=live plan")).toContain(' 41 real"');
});

test("fmt keeps a comment's bytes", async () => {
  const { ok, directory } = project({ "main.tf": Buffer.from("# é\nlocals {\na=1\n}\n", "latin1") });
  await ok("fmt");
  expect(readFileSync(join(directory, "main.tf"), "latin1")).toBe("# é\nlocals {\n  a = 1\n}\n");
});

test("lines that end in CR alone are not read as nothing", async () => {
  const files = { "main.tf": 'resource "terraform_data" "a" {}', skip: "# not this\rterraform_data.a\r" };
  const { ok, yuba, write } = project({ ...files, "a.csv": "name\rone\r" });
  expect(await ok("plan -exclude-file=skip")).toContain("No changes.");
  write("main.tf", output('csvdecode(file("a.csv"))'));
  expect((await yuba("plan")).err).toMatch(/carriage\sreturn/);
});

test("a state with a byte order mark is read, and one in another encoding is refused by name", async () => {
  const { ok, yuba, read, write } = project({ "main.tf": output('"é"') });
  await ok("apply -auto-approve");
  const state = read("terraform.tfstate");
  write("terraform.tfstate", `\uFEFF${state}`);
  expect(await ok("output -raw it")).toBe("é");
  for (const [text, encoding] of [
    [`\uFEFF${state}`, "utf16le"],
    [state, "latin1"],
  ]) {
    write("terraform.tfstate", Buffer.from(text, encoding));
    expect((await yuba("output")).err).toMatch(/not UTF-8[^]*UTF-16/);
  }
});

test("a saved plan applies over the variables that it overrode, but not against a flag", async () => {
  const files = { "main.tf": `variable "a" {}\nvariable "b" {}\n${output("var.a")}`, "x.auto.tfvars": "a = 1" };
  const { ok, yuba } = project(files, { TF_VAR_b: "1" });
  await ok("plan -var a=2 -var b=2 -out=saved");
  expect((await yuba("apply -var a=3 saved")).err).toContain("A variable differs");
  expect(await ok("apply saved")).toContain('it = "2"');
});

test("a backend record from a newer tool is used unless it sets what Yuba does not know", async () => {
  const { ok, yuba, read, write } = project({ "main.tf": 'terraform {\nbackend "local" {}\n}' });
  await ok("init");
  const name = ".terraform/terraform.tfstate";
  write(name, read(name).replace('"path"', '"newer": null, "path"'));
  await ok("plan");
  write(name, read(name).replace('"newer": null', '"newer": 1'));
  expect((await yuba("plan")).err).toMatch(/newer[^]*-reconfigure/);
  await ok("init -reconfigure");
});
