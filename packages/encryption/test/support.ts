import { join } from "node:path";
import { awsAccess, azureAccess, googleAccess } from "@yuba/backends";
import { loadModule, memoryFiles } from "@yuba/config";
import { loadEncryption } from "../src/index.js";

export const STATE =
  '{"version":4,"terraform_version":"1.11.5","serial":7,"lineage":"one","outputs":{"word":{"value":"hunter2","type":"string"}},"resources":[]}';

export const program = (...args) =>
  JSON.stringify([process.execPath, join(__dirname, "fixtures/program.cjs"), ...args]);
export const block = (header, ...lines) => `${header} {\n${lines.join("\n")}\n}\n`;
export const wrapped = (body) => block("terraform", block("encryption", body));
export const pbkdf2 = (name, ...lines) => block(`key_provider "pbkdf2" "${name}"`, "iterations = 200000", ...lines);
export const aes = (name, provider, ...lines) =>
  block(`method "aes_gcm" "${name}"`, `keys = key_provider.${provider}`, ...lines);
export const target = (kind, method, fallback?) =>
  block(kind, `method = method.${method}`, fallback ? block("fallback", `method = method.${fallback}`) : "");
/** A key provider and a method, both of this name. */
export const keyed = (name, passphrase = `hunter2 hunter2 ${name}`) =>
  pbkdf2(name, `passphrase = "${passphrase}"`) + aes(name, `pbkdf2.${name}`);

export async function load(body, { env = {}, files = {} } = {}) {
  const early = {
    functions: new Map(),
    workspace: "default",
    cwd: __dirname,
    variable: () => ({ value: undefined, diagnostics: [] }),
  };
  const root = await loadModule({ files: memoryFiles({ "main.tf": body ? wrapped(body) : "", ...files }), early });
  expect(root.diagnostics).toEqual([]);
  return loadEncryption({
    block: root.value.encryption,
    early: root.value.early,
    env,
    cwd: __dirname,
    aws: awsAccess,
    google: googleAccess,
    azure: azureAccess,
  });
}

export async function ciphers(body, options?) {
  const { value, diagnostics } = await load(body, options);
  expect(diagnostics.filter(({ severity }) => severity === "error")).toEqual([]);
  return value;
}

export async function opened(cipher, stored) {
  const { plain, stale } = await cipher.decrypt(Buffer.from(stored));
  return { text: Buffer.from(plain).toString(), stale };
}

const external = block('key_provider "external" "e"', `command = ${program("keys")}`);
const commands = [`encrypt_command = ${program()}`, `decrypt_command = ${program()}`];
const state = target("state", "aes_gcm.a");

/** Every key provider and method that needs no server. */
export const CONFIGURATIONS = Object.entries({
  pbkdf2: keyed("a") + state,
  "other parameters, an alias and associated data":
    pbkdf2(
      "a",
      'passphrase = "é is two bytes!"',
      'hash_function = "sha256"',
      "key_length = 16",
      "salt_length = 8",
      'encrypted_metadata_alias = "x"',
    ) +
    aes("a", "pbkdf2.a", "aad = [1, 255]") +
    state,
  "an external key": external + aes("a", "external.e") + state,
  "a chain":
    external +
    pbkdf2("b", "chain = key_provider.external.e") +
    pbkdf2("a", "chain = key_provider.pbkdf2.b") +
    aes("a", "pbkdf2.a") +
    state,
  "an external method": block('method "external" "m"', ...commands) + target("state", "external.m"),
  "an external method with a key":
    external +
    block('method "external" "m"', ...commands, "keys = key_provider.external.e") +
    target("state", "external.m"),
});
