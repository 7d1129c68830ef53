// Plans with a plugin in one directory, and applies in an empty one from the plan's bytes alone.
import { mkdirSync } from "node:fs";
import { resolve } from "node:path";
import { Engine } from "@yuba/engine";

const configuration = `
  terraform {
    required_providers {
      files = { source = "example.com/yuba/files" }
    }
  }
  resource "files_file" "note" {
    path    = "note.txt"
    content = yamlencode({ a = 1 })
  }`;
const pluginDirectories = [resolve(process.argv[1], "../mirror")];

function engineIn(directory, text) {
  mkdirSync(directory);
  return new Engine({ directory, env: { PATH: process.env.PATH }, files: text && { "main.tf": text } });
}

function valueOf({ ok, value, diagnostics }) {
  if (!ok) throw new Error(diagnostics[0].detail);
  return value;
}

async function main() {
  const planner = engineIn("planner", configuration);
  valueOf(await planner.init({ pluginDirectories }));
  const bytes = await valueOf(await planner.plan()).save();

  const worker = engineIn("worker");
  const proposal = valueOf(await worker.loadPlan(bytes));
  console.log((await worker.applyPlan(proposal)).diagnostics[0].code);
  valueOf(await worker.initFromPlan(proposal, { pluginDirectories }));
  console.log(`${valueOf(await worker.applyPlan(proposal)).counts.added} added`);

  const withoutSdk = engineIn("pg", 'terraform {\n backend "pg" { conn_str = "postgres://127.0.0.1:1/none" }\n}');
  console.log((await withoutSdk.init()).diagnostics[0].code);
}

main();
