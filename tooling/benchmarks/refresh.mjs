// A full plan against -refresh=changed, after one edit among 2,000 objects whose reads take 50 ms. Build first.
import { setTimeout as sleep } from "node:timers/promises";
import { Engine } from "@yuba/engine";
import { defineProvider, t } from "@yuba/provider-sdk";
import { memoryBackend } from "@yuba/state";

const slow = defineProvider().resource("slow_thing", {
  attributes: { name: t.string() },
  create() {},
  read: () => sleep(50, {}),
  update() {},
  delete() {},
});
const files = {
  "main.tf": `
    variable "edited" {}
    resource "slow_thing" "all" {
      count = 2000
      name  = count.index == var.edited ? "edited" : "thing-\${count.index}"
    }`,
};
const backend = memoryBackend();
const engine = (edited) =>
  new Engine({ files, backend, variables: { edited }, providers: { "hashicorp/slow": slow.factory } });

async function seconds(refresh) {
  const began = performance.now();
  const { value } = await engine(7).plan({ refresh });
  if (value.summary.change !== 1) throw new Error("The plan is not the one edit.");
  return (performance.now() - began) / 1000;
}

await engine(-1).apply();
const [changed, full] = [await seconds("changed"), await seconds(true)];
console.log(`full ${full.toFixed(2)} s, changed ${changed.toFixed(2)} s: ${(full / changed).toFixed(1)}x`);
