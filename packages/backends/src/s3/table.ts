import { DynamoDB } from "@aws-sdk/client-dynamodb";
import type { ClientOptions } from "../aws/types.js";
import type { LockSlot } from "./bucket.js";

/** The DynamoDB table that holds each state's lock under `bucket/key`, and its digest under `bucket/key-md5`. */
export class LockTable {
  readonly #client: DynamoDB;
  readonly #name: string;

  constructor(name: string, options: ClientOptions) {
    this.#name = name;
    this.#client = new DynamoDB(options);
  }

  /** Nothing too if the table cannot be read: those who only read a state often have no right to it. */
  async digest(path: string): Promise<string | undefined> {
    const digest = await this.#get(`${path}-md5`, "Digest").catch(() => undefined);
    return digest && /^[0-9a-f]{32}$/i.test(digest) ? digest.toLowerCase() : undefined;
  }

  async setDigest(path: string, digest: string | undefined): Promise<void> {
    const [TableName, Key] = [this.#name, { LockID: { S: `${path}-md5` } }];
    if (digest) await this.#client.putItem({ TableName, Item: { ...Key, Digest: { S: digest } } });
    else await this.#client.deleteItem({ TableName, Key });
  }

  lockSlot(path: string): LockSlot {
    const [TableName, Key] = [this.#name, { LockID: { S: path } }];
    return {
      claim: async (text) => {
        try {
          await this.#client.putItem({
            TableName,
            Item: { ...Key, Info: { S: text } },
            ConditionExpression: "attribute_not_exists(LockID)",
          });
          return true;
        } catch (cause) {
          if ((cause as Error).name === "ConditionalCheckFailedException") return false;
          throw new Error(`the DynamoDB table "${TableName}" failed: ${(cause as Error).message}`, { cause });
        }
      },
      read: () => this.#get(path, "Info"),
      remove: async (text) => {
        const ConditionExpression = "attribute_not_exists(LockID) OR Info = :info";
        await this.#client.deleteItem({
          TableName,
          Key,
          ConditionExpression,
          ExpressionAttributeValues: { ":info": { S: text } },
        });
      },
    };
  }

  async #get(id: string, attribute: string): Promise<string | undefined> {
    const { Item } = await this.#client.getItem({
      TableName: this.#name,
      Key: { LockID: { S: id } },
      ConsistentRead: true,
    });
    return Item?.[attribute]?.S;
  }
}
