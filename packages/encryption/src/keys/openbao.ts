import { readFileSync } from "node:fs";
import { resolvePath } from "@yuba/paths";
import { numberType, stringType, type Value } from "@yuba/values";
import { base64Member, member, plainArgument, type KeyProviderType } from "../parts.js";
import type { EncryptionOptions } from "../types.js";
import { ask, base64Argument, textMember } from "./service.js";

async function transit(action: string, json: object, config: Value, options: EncryptionOptions): Promise<unknown> {
  const variable = (name: string): string | undefined =>
    options.env[`BAO_${name}`] || options.env[`VAULT_${name}`] || undefined;
  const file = (name: string): string | undefined => {
    const path = variable(name);
    return path && readFileSync(resolvePath(options.cwd, path), "utf8");
  };
  const text = (name: string): string | undefined => plainArgument<string>(config, name) || undefined;
  const [key, token, namespace] = [text("key_name"), text("token") ?? variable("TOKEN"), variable("NAMESPACE")];
  if (!key) throw new Error('"key_name" must not be empty');
  const address = text("address") ?? variable("ADDR") ?? "https://127.0.0.1:8200";
  if (!/^https?:\/\//.test(address) || !URL.canParse(address))
    throw new Error('"address" must be an http or https URL');
  const engine = (text("transit_engine_path") ?? "transit").split("/").filter(Boolean).map(encodeURIComponent);
  const url = new URL([address.replace(/\/+$/, ""), "v1", ...engine, action, encodeURIComponent(key)].join("/"));
  const headers = {
    "x-vault-request": "true",
    ...(token && { "x-vault-token": token.trim() }),
    ...(namespace && { "x-vault-namespace": namespace }),
  };
  const tls = {
    ca: file("CACERT") ?? variable("CACERT_BYTES"),
    cert: file("CLIENT_CERT"),
    key: file("CLIENT_KEY"),
    serverName: variable("TLS_SERVER_NAME"),
    insecure: /^(1|t|true)$/i.test(variable("SKIP_VERIFY") ?? ""),
  };
  return member(await ask({ service: "OpenBao", url, headers, json, tls }, options), "data");
}

/** Data keys from the transit engine of OpenBao or Vault. */
export const openBaoKeys: KeyProviderType = {
  schema: {
    attributes: {
      key_name: { type: stringType, required: true },
      address: stringType,
      token: stringType,
      key_length: numberType,
      transit_engine_path: stringType,
      associated_data: stringType,
    },
  },
  async create(config, options) {
    const length = plainArgument<number>(config, "key_length") || 32;
    if (![16, 32, 64].includes(length)) throw new Error('"key_length" must be 16, 32 or 64');
    const associated = { associated_data: base64Argument(config, "associated_data") };
    const data = await transit("datakey/plaintext", { bits: length * 8, ...associated }, config, options);
    const ciphertext = textMember(data, "ciphertext");
    // A server that ignores it here but not when decrypting would give a key that could never be had again.
    if (associated.associated_data) {
      await transit("decrypt", { ciphertext, ...associated }, config, options).catch((cause: Error) => {
        throw new Error(`a key made with "associated_data" cannot be read back from this server (${cause.message})`);
      });
    }
    return {
      key: Buffer.from(textMember(data, "plaintext"), "base64"),
      meta: { ciphertext: Buffer.from(ciphertext).toString("base64"), ...associated },
    };
  },
  async recover(config, meta, options) {
    const ciphertext = base64Member(meta, "ciphertext")?.toString();
    if (!ciphertext) return undefined;
    const json = { ciphertext, associated_data: member(meta, "associated_data") };
    return Buffer.from(textMember(await transit("decrypt", json, config, options), "plaintext"), "base64");
  },
};
