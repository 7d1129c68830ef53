import { pbkdf2, randomBytes } from "node:crypto";
import { promisify } from "node:util";
import { dynamicType, numberType, stringType, type Value } from "@yuba/values";
import { argument, base64Member, keyIn, member, plainArgument, type KeyProviderType } from "../parts.js";

const derive = promisify(pbkdf2);
const HASHES = ["sha256", "sha512"];
const SHORTEST_SECRET = 16;
const FEWEST_ITERATIONS = 200_000;
/** Bounds on what a damaged file can make us compute. */
const [MOST_ITERATIONS, MOST_BYTES] = [100_000_000, 1024];

export const pbkdf2Keys: KeyProviderType = {
  schema: {
    attributes: {
      passphrase: stringType,
      chain: dynamicType,
      key_length: numberType,
      iterations: numberType,
      hash_function: stringType,
      salt_length: numberType,
    },
  },

  async create(config) {
    const secret = secretOf(config, "encryption_key");
    const hash = hashOf(plainArgument(config, "hash_function") ?? "sha512");
    const iterations = within(
      "iterations",
      plainArgument(config, "iterations") ?? 600_000,
      FEWEST_ITERATIONS,
      MOST_ITERATIONS,
    );
    const length = within("key_length", plainArgument(config, "key_length") ?? 32, 1, MOST_BYTES);
    const salt = randomBytes(within("salt_length", plainArgument(config, "salt_length") ?? 32, 1, MOST_BYTES));
    return {
      key: await derive(secret, salt, iterations, length, hash),
      meta: { salt: salt.toString("base64"), iterations, hash_function: hash, key_length: length },
    };
  },

  async recover(config, meta) {
    const salt = base64Member(meta, "salt");
    if (!salt) return undefined;
    const iterations = within("the stored iterations", member(meta, "iterations"), 1, MOST_ITERATIONS);
    const length = within("the stored key_length", member(meta, "key_length"), 1, MOST_BYTES);
    return derive(secretOf(config, "decryption_key"), salt, iterations, length, hashOf(member(meta, "hash_function")));
  },
};

function secretOf(config: Value, which: "encryption_key" | "decryption_key"): Buffer {
  const passphrase = plainArgument<string>(config, "passphrase");
  if (!passphrase === !argument(config, "chain")) throw new Error('set exactly one of "passphrase" and "chain"');
  const secret = passphrase ? Buffer.from(passphrase) : keyIn(config, "chain", which);
  if (secret.length >= SHORTEST_SECRET) return secret;
  throw new Error(`the ${passphrase ? "passphrase" : "chained key"} must be at least ${SHORTEST_SECRET} bytes long`);
}

function hashOf(name: unknown): string {
  if (typeof name === "string" && HASHES.includes(name)) return name;
  throw new Error(`hash_function must be ${HASHES.join(" or ")}`);
}

function within(name: string, value: unknown, least: number, most: number): number {
  if (typeof value === "number" && Number.isInteger(value) && value >= least && value <= most) return value;
  throw new Error(`${name} must be a whole number from ${least} to ${most}`);
}
