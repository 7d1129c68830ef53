// Planning takes over the locals that validating has computed, but only those that cannot have changed since.
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { defineProvider, t } from "@yuba/provider-sdk";
import { memoryBackend } from "@yuba/state";
import { Engine } from "../src/index.js";

let directory;
const write = (text) => writeFileSync(join(directory, "note.txt"), text);

beforeEach(() => {
  directory = mkdtempSync(join(tmpdir(), "yuba-locals-"));
  write("old");
});
afterEach(() => rmSync(directory, { recursive: true }));

const rewrite = () => (write("new"), { size: 1 });
const attributes = { size: t.number().computed() };
const provider = defineProvider()
  .dataSource("pen_stroke", { attributes, read: rewrite })
  .resource("pen_stroke", { attributes, create: rewrite, read: (stroke) => stroke, delete() {} });

async function outputsOf(files, options) {
  const providers = { "hashicorp/pen": provider.factory };
  const planned = [];
  const approve = ({ plan }) => planned.push(plan.outputs[0].after.value) > 0;
  const engine = new Engine({ directory, files, providers, backend: memoryBackend(), variables: { given: "yes" } });
  const { diagnostics } = await engine.apply({ approve, ...options });
  expect(diagnostics.filter(({ severity }) => severity === "error")).toEqual([]);
  return planned;
}

test.each([
  ["var.given", "yes"],
  ['"${local.copy}!"', "yes!"],
  ["length(plantimestamp()) > 0", true],
  ["length(templatestring(local.template, {})) > 0", true],
])("%s is planned with what validating lacked", async (expression, expected) => {
  const main = `
    variable "given" {}
    locals {
      copy     = var.given
      template = "$\${plantimestamp()}"
      value    = ${expression}
    }
    output "value" { value = local.value }`;
  expect(await outputsOf({ "main.tf": main })).toEqual([expected]);
});

test("a module that waits for a data source sees the file that it wrote", async () => {
  const files = {
    "main.tf": `
      variable "given" {}
      data "pen_stroke" "first" {}
      module "reader" {
        source     = "./reader"
        depends_on = [data.pen_stroke.first]
      }
      output "value" { value = module.reader.note }`,
    "reader/main.tf": `
      locals { note = file("note.txt") }
      output "note" { value = local.note }`,
  };
  expect(await outputsOf(files)).toEqual(["new"]);
});

test("a later round sees the file that an earlier one wrote", async () => {
  const main = `
    variable "given" {}
    locals { note = file("note.txt") }
    resource "pen_stroke" "first" {}
    resource "terraform_data" "later" { count = pen_stroke.first.size }
    output "value" { value = local.note }`;
  expect(await outputsOf({ "main.tf": main }, { converge: true })).toEqual(["old", "new"]);
});
