import { randomBytes } from "node:crypto";
import { numberType, stringType, type Value } from "@yuba/values";
import { base64Member, plainArgument, type KeyProviderType } from "../parts.js";
import type { EncryptionOptions } from "../types.js";
import { ask, base64Argument, keyLength, textMember } from "./service.js";

const SCOPE = "https://www.googleapis.com/auth/cloudkms";
const KEY_NAME = /^projects\/[\w.:-]+\/locations\/[\w-]+\/keyRings\/[\w-]+\/cryptoKeys\/[\w-]+$/;

/** A random key, stored as Cloud KMS encrypts it. */
export function gcpKmsKeys(options: EncryptionOptions): KeyProviderType {
  const { google, env, cwd } = options;
  async function call(action: "encrypt" | "decrypt", fields: object, config: Value): Promise<unknown> {
    const name = plainArgument<string>(config, "kms_encryption_key") ?? "";
    if (!KEY_NAME.test(name))
      throw new Error('"kms_encryption_key" must be projects/PROJECT/locations/LOCATION/keyRings/RING/cryptoKeys/KEY');
    const json = { ...fields, additionalAuthenticatedData: base64Argument(config, "additional_authenticated_data") };
    if (!google) throw new Error("loadEncryption must be given googleAccess from @yuba/backends as its google option");
    // That variable names the gcs backend's account, which need not be the key's.
    const context = { directory: cwd, env: { ...env, GOOGLE_BACKEND_CREDENTIALS: undefined } };
    const url = new URL(`https://cloudkms.googleapis.com/v1/${name}:${action}`);
    return ask({ service: "Cloud KMS", url, headers: await google.headers(SCOPE, context, config), json }, options);
  }

  return {
    schema: {
      attributes: {
        ...google?.attributes(),
        kms_encryption_key: { type: stringType, required: true },
        key_length: { type: numberType, required: true },
        additional_authenticated_data: stringType,
      },
    },
    async create(config) {
      const key = randomBytes(keyLength(config));
      const answer = await call("encrypt", { plaintext: key.toString("base64") }, config);
      return { key, meta: { ciphertext: textMember(answer, "ciphertext") } };
    },
    async recover(config, meta) {
      const ciphertext = base64Member(meta, "ciphertext")?.toString("base64");
      if (!ciphertext) return undefined;
      return Buffer.from(textMember(await call("decrypt", { ciphertext }, config), "plaintext"), "base64");
    },
  };
}
