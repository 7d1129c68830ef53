import { readFileSync } from "node:fs";
import { join } from "node:path";
import {
  aes,
  block,
  ciphers,
  CONFIGURATIONS,
  keyed,
  load,
  opened,
  pbkdf2,
  program,
  STATE,
  target,
  wrapped,
} from "./support.js";

const plain = 'method "unencrypted" "plain" {}\n';
const simple = keyed("a") + target("state", "aes_gcm.a");
const seal = async (body, options?) =>
  Buffer.from(await (await ciphers(body, options)).state.encrypt(Buffer.from(STATE))).toString();
const metaNames = (stored) => Object.keys(JSON.parse(stored).meta);

test("with nothing configured there is no cipher", async () => {
  const { state, plan, remoteState } = await ciphers("");
  expect([state, plan, remoteState("data.terraform_remote_state.a")]).toEqual([undefined, undefined, undefined]);
});

test.each(CONFIGURATIONS)("with %s, a later run reads what one wrote", async (_, body) => {
  const stored = await seal(body);
  expect(stored).not.toContain("hunter2");
  expect(JSON.parse(stored)).toMatchObject({ serial: 7, lineage: "one", encryption_version: "v0" });
  expect(await opened((await ciphers(body, { env: { FILL: "b" } })).state, stored)).toEqual({
    text: STATE,
    stale: false,
  });
});

test("OpenTofu's file is read with the parameters that it holds", async () => {
  const { state } = await ciphers(keyed("main", "correct horse battery") + target("state", "aes_gcm.main"));
  const { text } = await opened(state, readFileSync(join(__dirname, "fixtures/written-by-opentofu.tfstate")));
  expect(JSON.parse(text).outputs.word.value).toBe("hunter2");
});

test("a key is derived once for any number of records, each with its own nonce", async () => {
  const derivations = jest.spyOn(require("../src/keys/pbkdf2.js").pbkdf2Keys, "recover");
  const { state } = await ciphers(simple);
  const records = await Promise.all([1, 2, 3].map(async () => String(await state.encrypt(Buffer.from("{}")))));
  expect([
    new Set(records).size,
    new Set(records.map((record) => JSON.stringify(JSON.parse(record).meta))).size,
  ]).toEqual([3, 1]);
  for (const record of records) await opened(state, record);
  expect(derivations).toHaveBeenCalledTimes(1);
});

test("a plan may be any bytes, and a plain one is refused", async () => {
  const { plan, state } = await ciphers(keyed("a") + target("plan", "aes_gcm.a"));
  const bytes = Buffer.from([0, 255, 80, 75]);
  expect([state, Buffer.from((await plan.decrypt(await plan.encrypt(bytes))).plain)]).toEqual([undefined, bytes]);
  await expect(plan.decrypt(bytes)).rejects.toThrow("not encrypted");
});

test("what a fallback read is stale", async () => {
  const stored = await seal(simple);
  const rotated = await ciphers(keyed("a") + keyed("b") + target("state", "aes_gcm.b", "aes_gcm.a"));
  const entering = await ciphers(keyed("a") + plain + target("state", "aes_gcm.a", "unencrypted.plain"));
  const leaving = await ciphers(keyed("a") + plain + target("state", "unencrypted.plain", "aes_gcm.a"));
  const reads = [
    [rotated, stored],
    [entering, STATE],
    [leaving, stored],
    [leaving, STATE],
  ];
  const found = await Promise.all(reads.map(([{ state }, content]) => opened(state, content)));
  expect(found).toEqual([true, true, true, false].map((stale) => ({ text: STATE, stale })));
  expect(String(await leaving.state.encrypt(Buffer.from(STATE)))).toBe(STATE);
});

test.each([
  ["a plain state", () => STATE, "not encrypted"],
  ["half a file", (stored) => stored.slice(0, -9), "cut short"],
  ["an altered byte", (stored) => stored.replace(/(?<=_data":")./, (found) => (found === "A" ? "B" : "A")), "damaged"],
  ["an altered serial", (stored) => stored.replace('"serial":7', '"serial":8'), "altered"],
  ["a later format", (stored) => stored.replace('"v0"', '"v1"'), "format"],
  ["another key provider's", (stored) => stored.replace("pbkdf2.a", "pbkdf2.z"), "key_provider.pbkdf2.z"],
])("%s is refused", async (_, damage, message) => {
  await expect(opened((await ciphers(simple)).state, damage(await seal(simple)))).rejects.toThrow(message);
});

const withKey = (provider) => provider + aes("a", "pbkdf2.a") + target("state", "aes_gcm.a");
const withProgram = (command) =>
  block('key_provider "external" "e"', `command = ${command}`) + aes("a", "external.e") + target("state", "aes_gcm.a");
const secret = 'passphrase = "hunter2 hunter2 hunter2"';

test.each([
  ["at least 16 bytes", withKey(pbkdf2("a", 'passphrase = "hunter2"'))],
  ["iterations must be", withKey(block('key_provider "pbkdf2" "a"', secret, "iterations = 199999"))],
  ["16, 24 or 32", withKey(pbkdf2("a", secret, "key_length = 20"))],
  ["hash_function", withKey(pbkdf2("a", secret, 'hash_function = "md5"'))],
  ["exactly one of", withKey(pbkdf2("a"))],
  ["number", withKey(pbkdf2("a", secret, 'key_length = "hunter2"'))],
  ["Circular", withKey(pbkdf2("a", "chain = key_provider.pbkdf2.b") + pbkdf2("b", "chain = key_provider.pbkdf2.a"))],
  [
    "shares the name",
    withKey(
      pbkdf2("a", "chain = key_provider.pbkdf2.b", 'encrypted_metadata_alias = "x"') +
        pbkdf2("b", secret, 'encrypted_metadata_alias = "x"'),
    ),
  ],
  ["cannot be used", withKey(pbkdf2("a", "passphrase = terraform_data.a.id"))],
  ["no key_provider.pbkdf2.a", withKey("")],
  ["no method.aes_gcm.b", keyed("a") + target("state", "aes_gcm.a", "aes_gcm.b")],
  [
    '"sops" key provider',
    block('key_provider "sops" "o"', 'token = "hunter2"') + aes("a", "sops.o") + target("state", "aes_gcm.a"),
  ],
  ['"rot13" method', block('method "rot13" "r"') + target("state", "rot13.r")],
  ['Set "method"', block("state", "enforced = true")],
  [
    "enforced",
    keyed("a") +
      plain +
      block("state", "enforced = true", "method = method.aes_gcm.a", target("fallback", "unencrypted.plain")),
  ],
  ["could not be started", withProgram('["./absent"]')],
  ["first line", withProgram(JSON.stringify([process.execPath, "-p", "'hunter2'"]))],
  ["exit status 1", withProgram(program("hunter2"))],
])("a mistake gives %p and no secret", async (message, body) => {
  const errors = (await load(body)).diagnostics.filter(({ severity }) => severity === "error");
  const words = errors.map(({ summary, detail, values }) => JSON.stringify(values) + summary + detail).join();
  expect(words).toContain(message);
  expect(words).not.toContain("hunter2");
  expect(errors.every(({ hideSource, subject }) => hideSource && subject)).toBe(true);
});

test("an override file, and then TF_ENCRYPTION, are merged by label", async () => {
  const files = {
    "override.tf": wrapped(block('key_provider "pbkdf2" "a"', "passphrase = var.p")),
    "v.tf": block('variable "p"', 'default = "the override passphrase"', "sensitive = true"),
  };
  const env = {
    TF_ENCRYPTION: block('key_provider "pbkdf2" "a"', 'encrypted_metadata_alias = "key_provider.pbkdf2.b"'),
  };
  const { state } = await ciphers(keyed("b", "the override passphrase") + target("state", "aes_gcm.b"));
  expect((await opened(state, await seal(simple, { files, env }))).text).toBe(STATE);
});

test("TF_ENCRYPTION cannot lift enforcement, and its text is never quoted", async () => {
  const lifted = plain + block("state", "enforced = false", "method = method.unencrypted.plain");
  expect(
    (await load(block("state", "enforced = true"), { env: { TF_ENCRYPTION: lifted } })).diagnostics.at(-1).summary,
  ).toBe("Encryption is enforced");
  const [broken] = (await load("", { env: { TF_ENCRYPTION: '{"a": hunter2}' } })).diagnostics;
  expect([broken.summary, broken.hideSource, broken.detail.includes("hunter2")]).toEqual([
    "Invalid TF_ENCRYPTION",
    true,
    false,
  ]);
});

test.each(["${key_provider.pbkdf2.a}", "key_provider.pbkdf2.a"])(
  "TF_ENCRYPTION alone may be JSON, with keys and chain like %s",
  async (keys) => {
    const json = {
      key_provider: {
        pbkdf2: {
          a: { chain: keys.replace(".a", ".b"), iterations: 200000 },
          b: { passphrase: "hunter2 hunter2 a", iterations: 200000 },
        },
      },
      method: { aes_gcm: { a: { keys } } },
      state: { method: "method.aes_gcm.a" },
    };
    expect(metaNames(await seal("", { env: { TF_ENCRYPTION: JSON.stringify(json) } }))).toEqual([
      "key_provider.pbkdf2.b",
      "key_provider.pbkdf2.a",
    ]);
  },
);

test.each([
  ["data.terraform_remote_state.net", "b"],
  ["module.m[0].module.n.data.terraform_remote_state.net[1]", "b"],
  ["module.m.data.terraform_remote_state.net", "a"],
])("%s is read with the method %s", async (address, name) => {
  const named = ["net", "m[0].module.n.net[1]"].map((label) =>
    target(`remote_state_data_source "${label}"`, "aes_gcm.b"),
  );
  const { remoteState } = await ciphers(
    keyed("a") + keyed("b") + block("remote_state_data_sources", target("default", "aes_gcm.a"), ...named),
  );
  expect(metaNames(await remoteState(address).encrypt(Buffer.from(STATE)))).toEqual([`key_provider.pbkdf2.${name}`]);
});
