import { createCipheriv, createDecipheriv, randomBytes, type CipherGCMTypes } from "node:crypto";
import { dynamicType, listType, numberType, type Value } from "@yuba/values";
import { argument, bytesOf, keyIn, type MethodType } from "../parts.js";

const [NONCE_BYTES, TAG_BYTES] = [12, 16];

/** The nonce, the cipher text, the tag. */
export const aesGcm: MethodType = {
  schema: { attributes: { keys: { type: dynamicType, required: true }, aad: listType(numberType) } },

  encrypter(config) {
    const { algorithm, key, aad } = settingsOf(config, "encryption_key");
    return async (data) => {
      const nonce = randomBytes(NONCE_BYTES);
      const cipher = createCipheriv(algorithm, key, nonce).setAAD(aad);
      return Buffer.concat([nonce, cipher.update(data), cipher.final(), cipher.getAuthTag()]);
    };
  },

  decrypter(config) {
    const { algorithm, key, aad } = settingsOf(config, "decryption_key");
    return async (data) => {
      if (data.length < NONCE_BYTES + TAG_BYTES) throw new Error("the data is cut short");
      const cipher = createDecipheriv(algorithm, key, data.subarray(0, NONCE_BYTES));
      cipher.setAAD(aad).setAuthTag(data.subarray(-TAG_BYTES));
      try {
        return Buffer.concat([cipher.update(data.subarray(NONCE_BYTES, -TAG_BYTES)), cipher.final()]);
      } catch (cause) {
        throw new Error("the key is wrong, or the data is damaged", { cause });
      }
    };
  },
};

function settingsOf(
  config: Value,
  which: "encryption_key" | "decryption_key",
): { algorithm: CipherGCMTypes; key: Buffer; aad: Buffer } {
  const [key, aad] = [keyIn(config, "keys", which), argument(config, "aad")];
  if (![16, 24, 32].includes(key.length)) throw new Error(`the key must be 16, 24 or 32 bytes long, not ${key.length}`);
  return {
    algorithm: `aes-${key.length * 8}-gcm` as CipherGCMTypes,
    key,
    aad: aad ? bytesOf(aad, "aad") : Buffer.alloc(0),
  };
}
