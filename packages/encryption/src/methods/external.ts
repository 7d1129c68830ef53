import { dynamicType, listType, stringType, type Value } from "@yuba/values";
import { argument, base64Member, keyIn, view, type MethodType, type Transform } from "../parts.js";
import { askProgram, commandIn } from "../program.js";
import type { EncryptionOptions } from "../types.js";

const command = { type: listType(stringType), required: true };

export const externalMethod: MethodType = {
  schema: { attributes: { encrypt_command: command, decrypt_command: command, keys: dynamicType } },
  encrypter(config, options) {
    // Nothing is written that there is no way to read.
    commandIn(config, "decrypt_command");
    return through(config, "encrypt", options);
  },
  decrypter: (config, options) => through(config, "decrypt", options),
};

function through(config: Value, direction: "encrypt" | "decrypt", options: EncryptionOptions): Transform {
  const words = commandIn(config, `${direction}_command`);
  const key = argument(config, "keys") && keyIn(config, "keys", `${direction}ion_key`).toString("base64");
  return async (data) => {
    const input = { key, payload: view(data).toString("base64") };
    const payload = base64Member(
      await askProgram(words, "OpenTofu-External-Encryption-Method", input, options),
      "payload",
    );
    if (!payload) throw new Error("the program's answer has no payload");
    return payload;
  };
}
