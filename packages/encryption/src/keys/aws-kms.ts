import type { DataKeySpec, GenerateDataKeyRequest, KMS } from "@aws-sdk/client-kms";
import { explainMissingSdk } from "@yuba/net";
import { mapType, stringType, type Value } from "@yuba/values";
import { base64Member, plainArgument, type KeyProviderType } from "../parts.js";
import type { EncryptionOptions } from "../types.js";

type KeyChoice = Pick<GenerateDataKeyRequest, "KeyId" | "EncryptionContext">;

const required = { type: stringType, required: true };

export function awsKmsKeys({ aws, env, cwd }: EncryptionOptions): KeyProviderType {
  async function withClient<T>(config: Value, work: (kms: KMS, key: KeyChoice) => Promise<T>): Promise<T> {
    const KeyId = plainArgument<string>(config, "kms_key_id");
    if (!KeyId) throw new Error('"kms_key_id" must not be empty');
    if (!aws) throw new Error("loadEncryption must be given awsAccess from @yuba/backends as its aws option");
    let connection: Awaited<ReturnType<typeof aws.connect>> | undefined;
    try {
      const { KMS: Client } = await import("@aws-sdk/client-kms");
      connection = await aws.connect(config, { directory: cwd, env });
      const EncryptionContext = plainArgument<Record<string, string>>(config, "encryption_context");
      return await work(new Client(await connection.options("kms")), { KeyId, EncryptionContext });
    } catch (cause) {
      explainMissingSdk(cause, "The aws_kms key provider", ["@aws-sdk/client-kms@3", ...(aws.packages ?? [])]);
      throw cause;
    } finally {
      await connection?.close();
    }
  }

  return {
    schema: {
      attributes: {
        ...aws?.attributes(),
        kms_key_id: required,
        key_spec: required,
        encryption_context: mapType(stringType),
      },
      blocks: { endpoints: { nesting: "single", attributes: { iam: stringType, sts: stringType } } },
    },
    async create(config) {
      const KeySpec = plainArgument<DataKeySpec>(config, "key_spec");
      if (KeySpec !== "AES_128" && KeySpec !== "AES_256") throw new Error('"key_spec" must be AES_128 or AES_256');
      const { Plaintext, CiphertextBlob } = await withClient(config, (kms, key) =>
        kms.generateDataKey({ ...key, KeySpec }),
      );
      if (!Plaintext || !CiphertextBlob) throw new Error("KMS gave no key");
      return { key: Buffer.from(Plaintext), meta: { ciphertext_blob: Buffer.from(CiphertextBlob).toString("base64") } };
    },
    async recover(config, meta) {
      const CiphertextBlob = base64Member(meta, "ciphertext_blob");
      const answer =
        CiphertextBlob && (await withClient(config, (kms, key) => kms.decrypt({ ...key, CiphertextBlob })));
      return answer?.Plaintext && Buffer.from(answer.Plaintext);
    },
  };
}
