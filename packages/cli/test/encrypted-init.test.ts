import { project } from "./harness.js";

test("init -backend=false needs no key for an encrypted state", async () => {
  const { ok, write } = project({ "main.tf": 'resource "terraform_data" "a" {}' });
  write(
    "key.tf",
    `variable "key" {}\nterraform {\n encryption {\n key_provider "pbkdf2" "k" { passphrase = var.key }\n method "aes_gcm" "m" { keys = key_provider.pbkdf2.k }\n state { method = method.aes_gcm.m }\n}\n}`,
  );
  await ok("apply -auto-approve -var=key=sixteen-or-more-bytes");
  expect(await ok("init -backend=false")).not.toContain("var.key");
  await ok("init -backend=false -var=key=another-long-passphrase");
});
