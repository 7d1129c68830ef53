import { readFileSync } from "node:fs";
import { join } from "node:path";
import { APP, NETWORK, NORTH, applied, changesOf, from, initialized, ok, reads, told } from "./estate.js";

const encrypted = `terraform {
  encryption {
    key_provider "pbkdf2" "key" {
      passphrase = var.passphrase
      iterations = 200000
    }
    method "aes_gcm" "it" { keys = key_provider.pbkdf2.key }
    plan { method = method.aes_gcm.it }
  }
}
variable "passphrase" { default = "a long enough passphrase" }\n`;

const SECRETS = {
  network: `${encrypted}${NETWORK}output "password" {\n value = "hunter2"\n sensitive = true\n}`,
  app: `${APP}output "password" { value = ${from("network", "password")} }`,
  web: reads("app"),
  other: 'output "motto" { value = "in the open" }',
};

test("a plan of format 1 opens and applies", async () => {
  const site = await initialized(SECRETS);
  const proposal = ok(await site.roots().loadPlan(readFileSync(join(__dirname, "fixtures/roots-1.plan"))));
  expect(changesOf(proposal)).toEqual(["network create vpc", "app create server", "app create sign"]);
  expect(ok(await site.roots().applyPlan(proposal)).roots.get("app").outputs).toEqual({ password: "hunter2" });
  expect(site.world.names).toContain("in-id(vpc-south)");
});

test("a root's key covers its own part and those of its readers", async () => {
  const site = await initialized(SECRETS);
  const bytes = Buffer.from(await ok(await site.roots().plan()).save());
  expect(["hunter2", "cloud_thing", "in the open"].map((text) => bytes.includes(text))).toEqual([false, false, true]);
  const wrongKey = await site.roots({ variables: { passphrase: "another long passphrase" } }).loadPlan(bytes);
  expect(wrongKey).toMatchObject({ ok: false, diagnostics: [{ root: "network", code: "encryption-failed" }] });
  site.write({ network: NETWORK });
  expect(told(await site.roots().loadPlan(bytes))).toMatch(/In root "network".*encrypted/);
});

test("a reader without the key of a state does not get its outputs", async () => {
  const site = await initialized({ ...SECRETS, network: SECRETS.network.replace("plan {", "state {") });
  ok(await site.engine("network").apply());
  expect(await site.roots().plan()).toMatchObject({
    ok: false,
    diagnostics: [{ root: "app", code: "state-encrypted" }, {}],
  });
});

test("a saved plan keeps its gaps, and a damaged or newer one is refused", async () => {
  const site = await applied({ network: NETWORK, app: APP });
  const text = Buffer.from(await ok(await site.roots({ ...NORTH, roots: ["network"] }).plan()).save()).toString(
    "latin1",
  );
  const load = async (changed) => told(await site.roots().loadPlan(Buffer.from(changed, "latin1")));
  expect(await load(text)).toMatch(/Readers are left out/);
  expect(await load(text.slice(0, -1))).toMatch(/damaged/);
  expect(await load(text.replace('"normal"', '"destroy"'))).toMatch(/damaged/);
  expect(await load(text.replace("plan 1", "plan 2"))).toMatch(/Upgrade Yuba/);
});
