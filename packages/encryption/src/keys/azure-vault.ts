import { randomBytes } from "node:crypto";
import { boolType, numberType, stringType, type Value } from "@yuba/values";
import { base64Member, member, plainArgument, type KeyProviderType } from "../parts.js";
import type { EncryptionOptions } from "../types.js";
import { ask, keyLength, textMember } from "./service.js";

/** The service's name for each binary field, and the name that it is stored under. */
const FIELDS = [
  ["value", "ciphertext"],
  ["iv", "iv"],
  ["tag", "authentication_tag"],
  ["aad", "additional_authenticated_data"],
] as const;

const required = { type: stringType, required: true };

function algorithmOf(config: Value): string {
  if (!plainArgument<boolean>(config, "symmetric")) return "RSA-OAEP-256";
  const bits = plainArgument<number>(config, "symmetric_key_size") ?? 0;
  if (![128, 192, 256].includes(bits)) throw new Error('"symmetric" needs a "symmetric_key_size" of 128, 192 or 256');
  return `A${bits}GCM`;
}

/** A random key, stored as Key Vault or a managed HSM encrypts it. */
export function azureVaultKeys(options: EncryptionOptions): KeyProviderType {
  const { azure, env, cwd } = options;
  async function call(action: string, json: object, config: Value): Promise<unknown> {
    const [vault = "", name = ""] = ["vault_uri", "vault_key_name"].map((key) => plainArgument<string>(config, key));
    const domain = /^https:\/\/[\w-]+\.([\w.-]+)(:\d+)?\/*$/.exec(vault)?.[1];
    if (!domain) throw new Error('"vault_uri" must be like https://NAME.vault.azure.net');
    if (!/^[A-Za-z\d-]{1,127}$/.test(name)) throw new Error('"vault_key_name" must be letters, digits and dashes');
    if (!azure) throw new Error("loadEncryption must be given azureAccess from @yuba/backends as its azure option");
    // A token is asked for the vault's own domain, so no other server can get one that opens a real vault.
    const headers = await azure.headers(`https://${domain}/.default`, { directory: cwd, env }, config);
    const url = new URL(`/keys/${name}/${action}?api-version=7.4`, vault);
    return ask({ service: "Key Vault", url, headers, json }, options);
  }

  return {
    schema: {
      attributes: {
        ...azure?.attributes(),
        vault_uri: required,
        vault_key_name: required,
        key_length: { type: numberType, required: true },
        symmetric: boolType,
        symmetric_key_size: numberType,
      },
    },
    async create(config) {
      const [key, algo] = [randomBytes(keyLength(config)), algorithmOf(config)];
      const answer = await call("encrypt", { alg: algo, value: key.toString("base64url") }, config);
      if (!base64Member(answer, "value")) throw new Error("Key Vault gave no encrypted key");
      const stored = FIELDS.map(
        ([field, name]) => [name, base64Member(answer, field)?.toString("base64") ?? null] as const,
      );
      return {
        key,
        meta: { ...Object.fromEntries(stored), key_version: textMember(answer, "kid").split("/").at(-1), algo },
      };
    },
    async recover(config, meta) {
      if (!base64Member(meta, "ciphertext")) return undefined;
      const fields = FIELDS.map(([field, name]) => [field, base64Member(meta, name)?.toString("base64url")] as const);
      const json = { ...Object.fromEntries(fields), alg: member(meta, "algo") || algorithmOf(config) };
      const version = member(meta, "key_version");
      const action = typeof version === "string" && /^\w+$/.test(version) ? `${version}/decrypt` : "decrypt";
      return Buffer.from(textMember(await call(action, json, config), "value"), "base64url");
    },
  };
}
