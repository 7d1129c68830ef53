import { createHash } from "node:crypto";
import type { PutObjectCommandInput, S3, S3ServiceException } from "@aws-sdk/client-s3";
import type { Settings } from "../settings.js";

/** A place that holds one lock's description at a time. */
export interface LockSlot {
  /** False if it is taken. */
  claim(text: string): Promise<boolean>;
  read(): Promise<string | undefined>;
  remove(text: string): Promise<void>;
}

type CustomerKey = Pick<PutObjectCommandInput, "SSECustomerAlgorithm" | "SSECustomerKey" | "SSECustomerKeyMD5">;

/** Objects, with the backend's encryption, ACL and tags. */
export class Bucket {
  readonly name: string;
  readonly #client: S3;
  readonly #settings: Settings;
  readonly #customerKey: CustomerKey | undefined;

  constructor(client: S3, settings: Settings) {
    this.name = settings.text("bucket")!;
    this.#client = client;
    this.#settings = settings;
    this.#customerKey = customerKeyOf(settings);
  }

  async get(Key: string): Promise<Uint8Array | undefined> {
    try {
      const { Body } = await this.#client.getObject({ Bucket: this.name, Key, ...this.#customerKey });
      const bytes = await Body?.transformToByteArray();
      return bytes?.length ? bytes : undefined;
    } catch (cause) {
      if (isAbsent(cause)) return undefined;
      throw cause;
    }
  }

  async put(Key: string, Body: Uint8Array, tags: "state_tags" | "lock_tags", IfNoneMatch?: "*"): Promise<void> {
    const settings = this.#settings;
    const kmsKey = settings.text("kms_key_id");
    const managed = { ServerSideEncryption: kmsKey ? "aws:kms" : "AES256", SSEKMSKeyId: kmsKey } as const;
    await this.#client.putObject({
      Bucket: this.name,
      Key,
      Body,
      IfNoneMatch,
      ContentType: "application/json",
      ACL: settings.text("acl") as PutObjectCommandInput["ACL"],
      Tagging: new URLSearchParams(settings.entries(tags)).toString() || undefined,
      ...(!settings.flag("skip_s3_checksum") && {
        ChecksumAlgorithm: "SHA256",
        ChecksumSHA256: createHash("sha256").update(Body).digest("base64"),
      }),
      ...(settings.flag("encrypt") && (this.#customerKey ?? managed)),
    });
  }

  async delete(Key: string): Promise<void> {
    await this.#client.deleteObject({ Bucket: this.name, Key }).catch((cause: unknown) => {
      if (!isAbsent(cause)) throw cause;
    });
  }

  /** A policy that allows only the default workspace's key forbids this, and then there are no others to be had. */
  async list(Prefix: string): Promise<string[]> {
    const keys: string[] = [];
    let ContinuationToken: string | undefined;
    try {
      do {
        const page = await this.#client.listObjectsV2({ Bucket: this.name, Prefix, ContinuationToken });
        keys.push(...(page.Contents ?? []).map(({ Key }) => Key!));
        ContinuationToken = page.IsTruncated ? page.NextContinuationToken : undefined;
        if (page.IsTruncated && !ContinuationToken)
          throw new Error("the server cut its list short, with no way to go on");
      } while (ContinuationToken);
    } catch (cause) {
      if ((cause as Error).name !== "AccessDenied" || keys.length > 0) throw cause;
    }
    return keys;
  }

  lockSlot(key: string): LockSlot {
    return {
      claim: (text) =>
        this.put(key, Buffer.from(text), "lock_tags", "*").then(
          () => true,
          (cause: Partial<S3ServiceException>) => {
            if ([409, 412].includes(cause.$metadata?.httpStatusCode ?? 0)) return false;
            throw cause as Error;
          },
        ),
      read: async () => this.get(key).then((bytes) => bytes && Buffer.from(bytes).toString()),
      remove: () => this.delete(key),
    };
  }
}

/** Other servers than Amazon's give a bare 404 for a missing key, or a code of their own. */
function isAbsent(cause: unknown): boolean {
  const { name, $metadata } = cause as Partial<S3ServiceException>;
  return $metadata?.httpStatusCode === 404 && name !== "NoSuchBucket";
}

function customerKeyOf(settings: Settings): CustomerKey | undefined {
  const key = settings.text("sse_customer_key", "AWS_SSE_CUSTOMER_KEY");
  if (!key) return undefined;
  if (settings.text("kms_key_id")) throw new Error('"kms_key_id" cannot be set together with AWS_SSE_CUSTOMER_KEY');
  if (!/^[A-Za-z0-9+/]{43}=$/.test(key)) throw new Error('"sse_customer_key" must be 32 bytes in base64');
  if (!settings.flag("encrypt")) return undefined;
  const SSECustomerKeyMD5 = createHash("md5").update(key, "base64").digest("base64");
  return { SSECustomerAlgorithm: "AES256", SSECustomerKey: key, SSECustomerKeyMD5 };
}
