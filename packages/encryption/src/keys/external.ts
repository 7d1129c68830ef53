import { listType, stringType, type Value } from "@yuba/values";
import { base64Member, member, type KeyProviderType } from "../parts.js";
import { askProgram, commandIn } from "../program.js";
import type { EncryptionOptions } from "../types.js";

const dataOf = (meta: unknown): object => ({ external_data: member(meta, "external_data") ?? null });

function ask(config: Value, meta: unknown, options: EncryptionOptions): Promise<unknown> {
  const input = member(meta, "external_data") ? dataOf(meta) : null;
  return askProgram(commandIn(config, "command"), "OpenTofu-External-Key-Provider", input, options);
}

export const externalKeys: KeyProviderType = {
  schema: { attributes: { command: { type: listType(stringType), required: true } } },
  async create(config, options) {
    const answer = await ask(config, undefined, options);
    const key = base64Member(member(answer, "keys"), "encryption_key");
    if (!key) throw new Error("the program's answer has no keys.encryption_key");
    return { key, meta: dataOf(member(answer, "meta")) };
  },
  recover: async (config, meta, options) =>
    base64Member(member(await ask(config, meta, options), "keys"), "decryption_key"),
};
