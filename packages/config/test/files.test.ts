import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { rangeText } from "@yuba/diagnostics";
import { justAttributes } from "@yuba/hcl";
import { diskFiles, loadModule } from "../src/index.js";
import { early, filesOf, loadSound, places, plain, problems } from "./support.js";

test("normal files come first in order, without hidden, shadowed and other ones being read", async () => {
  const names = ["b.tf", "b.tofu", "a.tf", "c.tofu.json", "c.tf.json", "c.tf", ".d.tf", "e.tf~", "#f.tf#", "g.tfvars"];
  const { module } = await loadSound(
    Object.fromEntries(names.map((name) => [name, name.endsWith("json") ? "{}" : ""])),
  );
  expect(module.files).toEqual(["a.tf", "b.tofu", "c.tf", "c.tofu.json"]);
});

test.each([
  ["a BOM and CRLF", Buffer.from('\ufeffvariable "a" {\r\n  default = "é"\r\n}')],
  ["UTF-16", Buffer.from('\ufeffvariable "a" {\n  default = "é"\n}\n', "utf16le")],
])("a file with %s reads the same", async (_, bytes) => {
  expect(plain((await loadSound({ "main.tf": bytes })).module.variables.get("a").default)).toBe("é");
});

test("on disk, folders are skipped, and a missing or unreadable thing is named", async () => {
  const base = mkdtempSync(join(tmpdir(), "yuba-config-"));
  try {
    mkdirSync(join(base, "folder.tf"));
    writeFileSync(join(base, "main.tf"), 'variable "a" {}');
    const files = diskFiles(base);
    expect((await loadModule({ files, early: early() })).value.files).toEqual(["main.tf"]);
    const missing = await loadModule({ files, directory: "nowhere", early: early() });
    expect(places(missing.diagnostics)).toEqual(["Module folder not found"]);
    const vanished = await loadModule({ files: { ...files, list: async () => ["gone.tf"] }, early: early() });
    expect(vanished.diagnostics[0].detail).toMatch(/^gone.tf cannot be read/);
  } finally {
    rmSync(base, { recursive: true });
  }
});

test("the settings alone need no variable that only a call uses", async () => {
  const files = filesOf('variable "a" {};module "m" {;source = var.a;};terraform {;cloud {};}');
  const { value, diagnostics } = await loadModule({ files, early: early(), settingsOnly: true });
  expect([value.backend.type, diagnostics]).toEqual(["cloud", []]);
});

describe("override files", () => {
  test("change only what they set, in the order of their names", async () => {
    const { module } = await loadSound({
      "main.tf": `variable "v" {;default = 1;sensitive = true;};locals {;l = 1;};output "o" {;value = 1;}
        resource "a" "b" {;x = 1;y = 1;lifecycle {;create_before_destroy = true;};}
        terraform {;required_version = "0.1";backend "s3" {};}`,
      "a_override.tf": 'locals {;l = 2;};resource "a" "b" {;y = 2;provider = c;lifecycle {;ignore_changes = all;};}',
      "override.tf": `variable "v" {;type = string;};locals {;l = 3;};output "o" {;sensitive = true;}
        provider "c" {};terraform {;required_version = ">= 1";cloud {};required_providers {;c = { source = "x/c" };};}`,
    });
    expect(module.variables.get("v")).toMatchObject({ sensitive: true, default: { value: "1" } });
    expect(rangeText(module.locals.get("l").range)).toBe("l = 3");
    expect(module.outputs.get("o")).toMatchObject({ sensitive: true, value: { kind: "literal" } });
    const { body, ...resource } = module.resources.get("a.b");
    expect(resource).toMatchObject({
      createBeforeDestroy: true,
      ignoreChanges: "all",
      providerSource: "registry.opentofu.org/x/c",
    });
    expect(Array.from(justAttributes(body).value.values(), ({ range }) => rangeText(range))).toEqual([
      "x = 1",
      "y = 2",
    ]);
    expect([module.backend.type, [...module.providers.keys()]]).toEqual(["cloud", ["c"]]);
  });

  test.each([
    ['resource "a" "c" {}', "override.tf:1 Missing resource to override"],
    ['provider "a" {;alias = "b";}', "override.tf:1 Missing provider configuration to override"],
    ['resource "a" "b" {;depends_on = [a.c];}', "override.tf:2 Not allowed in an override file"],
    ["moved {;from = a.c;to = a.b;}", "override.tf:1 Not allowed in an override file"],
    ['variable "v" {;type = number;}', "override.tf:1 Default does not suit the variable"],
    ['resource "a" "b" {;lifecycle {;enabled = false;};}', "(override.tf:3 Override has no effect)"],
    ['resource "a" "b" {;for_each = {};}', "(override.tf:2 Override has no effect)"],
  ])("%s draws %s", async (override, expected) => {
    const base = 'resource "a" "b" {;count = 1;};variable "v" {;default = "x";}';
    expect(await problems({ "main.tf": base, "override.tf": override })).toEqual([expected]);
  });
});
