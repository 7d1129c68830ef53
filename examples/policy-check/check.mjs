// Applies only plans that keep a policy: no database is destroyed, and every resource names its owner.
import { formatAddress } from "@yuba/addresses";
import { Engine } from "@yuba/engine";
import { memoryBackend } from "@yuba/state";

function* breaches(plan) {
  for (const { address, action, after } of plan.changes) {
    if (address.name === "database" && action.includes("delete")) yield `${formatAddress(address)} would be destroyed`;
    const input = after.entries?.get("input");
    if (input && !input.entries?.has("owner")) yield `${formatAddress(address)} has no owner`;
  }
}

const backend = memoryBackend();

async function deploy(version, input) {
  const files = {
    "main.tf": `
      resource "terraform_data" "database" {
        triggers_replace = ${version}
        input            = ${input}
      }`,
  };
  const { ok } = await new Engine({ files, backend }).apply({
    approve({ plan }) {
      const found = [...breaches(plan)];
      for (const breach of found) console.log(`  ${breach}`);
      return found.length === 0;
    },
  });
  console.log(`version ${version}: ${ok ? "applied" : "vetoed"}`);
}

await deploy(15, '{ owner = "payments" }');
await deploy(16, "{}");
