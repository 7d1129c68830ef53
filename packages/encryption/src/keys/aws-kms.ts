import type { DataKeySpec, KMS } from "@aws-sdk/client-kms";
import { stringType, type Value } from "@yuba/values";
import { base64Member, plainArgument, type KeyProviderType } from "../parts.js";
import type { EncryptionOptions } from "../types.js";

const required = { type: stringType, required: true };

export function awsKmsKeys({ aws, env, cwd }: EncryptionOptions): KeyProviderType {
  async function withClient<T>(config: Value, work: (kms: KMS, KeyId: string) => Promise<T>): Promise<T> {
    const keyId = plainArgument<string>(config, "kms_key_id");
    if (!keyId) throw new Error('"kms_key_id" must not be empty');
    if (!aws) throw new Error("loadEncryption must be given awsAccess from @yuba/backends as its aws option");
    const connection = await aws.connect(config, { directory: cwd, env });
    try {
      const { KMS: Client } = await import("@aws-sdk/client-kms");
      return await work(new Client(await connection.options("kms")), keyId);
    } finally {
      connection.close();
    }
  }

  return {
    schema: {
      attributes: { ...aws?.attributes(), kms_key_id: required, key_spec: required },
      blocks: { endpoints: { nesting: "single", attributes: { iam: stringType, sts: stringType } } },
    },
    async create(config) {
      const KeySpec = plainArgument<DataKeySpec>(config, "key_spec");
      if (KeySpec !== "AES_128" && KeySpec !== "AES_256") throw new Error('"key_spec" must be AES_128 or AES_256');
      const { Plaintext, CiphertextBlob } = await withClient(config, (kms, KeyId) =>
        kms.generateDataKey({ KeyId, KeySpec }),
      );
      if (!Plaintext || !CiphertextBlob) throw new Error("KMS gave no key");
      return { key: Buffer.from(Plaintext), meta: { ciphertext_blob: Buffer.from(CiphertextBlob).toString("base64") } };
    },
    async recover(config, meta) {
      const CiphertextBlob = base64Member(meta, "ciphertext_blob");
      const answer =
        CiphertextBlob && (await withClient(config, (kms, KeyId) => kms.decrypt({ KeyId, CiphertextBlob })));
      return answer?.Plaintext && Buffer.from(answer.Plaintext);
    },
  };
}
