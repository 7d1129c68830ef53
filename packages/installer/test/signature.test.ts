import { readFileSync } from "node:fs";
import { join } from "node:path";
import { authenticate } from "../src/providers/sources/signature.js";

const { signed, keys } = JSON.parse(readFileSync(join(__dirname, "fixtures/signing-keys.json"), "utf8"));

const verdict = (name, { listed = [keys[name].key], sums = signed } = {}) =>
  authenticate({
    provider: "example.test/acme/widget",
    sums: Buffer.from(sums),
    signature: async () => Buffer.from(keys[name].signature, "base64"),
    keys: listed,
    env: {},
    warn: () => {},
  }).then(
    ({ kind }) => kind,
    ({ diagnostics }) => diagnostics[0].summary,
  );

test.each(["dsa", "sha1", "secp256k1", "brainpool", "text", "subkey", "expired-subkey", "renewed"])(
  "as in OpenTofu, the %s key vouches for what it signed and for nothing else",
  async (name) => {
    expect([await verdict(name), await verdict(name, { sums: `${signed}a` })]).toEqual([
      "signed",
      "Invalid provider signature",
    ]);
  },
);

test.each(["revoked", "flags"])("as in OpenTofu, the %s key may not sign", async (name) => {
  expect(await verdict(name)).toBe("Invalid provider signature");
});

test("a key may lack its last line, and stand beside a spoilt one", async () => {
  expect(await verdict("text", { listed: [keys.text.key.replace(/-----END.*/, ""), "spoilt"] })).toBe("signed");
});
