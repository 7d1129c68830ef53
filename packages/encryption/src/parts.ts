import type { BlockDefinition } from "@yuba/providers";
import { isMapping, isSequence, toPlain, type Plain, type Value } from "@yuba/values";
import type { EncryptionOptions } from "./types.js";

/** Key providers and methods throw plain errors, whose messages are clauses with no secret in them. */
export interface KeyProviderType {
  readonly schema: BlockDefinition;
  /** A key to encrypt with, and the JSON to store beside the data so that it can be had again. */
  create(config: Value, options: EncryptionOptions): Promise<{ key: Buffer; meta: unknown }>;
  /** `meta` is undefined if the data holds none for this provider. */
  recover(config: Value, meta: unknown, options: EncryptionOptions): Promise<Buffer | undefined>;
}

export type Transform = (data: Uint8Array) => Promise<Buffer>;

export interface MethodType {
  readonly schema: BlockDefinition;
  encrypter(config: Value, options: EncryptionOptions): Transform;
  decrypter(config: Value, options: EncryptionOptions): Transform;
}

export function argument(config: Value, name: string): Value | undefined {
  const value = isMapping(config) ? config.entries.get(name) : undefined;
  return value?.kind === "null" ? undefined : value;
}

export function plainArgument<T extends Plain>(config: Value, name: string): T | undefined {
  const value = argument(config, name);
  return value && (toPlain(value) as T);
}

export function bytesOf(value: Value, name: string): Buffer {
  const items = isSequence(value) ? value.items.map(toPlain) : [null];
  if (items.every((item): item is number => typeof item === "number" && item === (item & 255)))
    return Buffer.from(items);
  throw new Error(`"${name}" must be a list of bytes`);
}

/** One of the keys in an argument that refers to a key provider. */
export function keyIn(config: Value, name: string, which: "encryption_key" | "decryption_key"): Buffer {
  const keys = argument(config, name);
  if (!keys || !isMapping(keys)) throw new Error(`"${name}" must refer to a key provider`);
  const key = argument(keys, which);
  if (!key) throw new Error(`"${name}" has no ${which}`);
  return bytesOf(key, which);
}

/** A member of parsed JSON of any shape. */
export function member(json: unknown, name: string): unknown {
  return (Object(json) as Record<string, unknown>)[name];
}

export function base64Member(json: unknown, name: string): Buffer | undefined {
  const text = member(json, name);
  return typeof text === "string" && text ? Buffer.from(text, "base64") : undefined;
}

export function parseOrNothing(data: Uint8Array): unknown {
  try {
    return JSON.parse(new TextDecoder().decode(data));
  } catch {
    return undefined;
  }
}

export function view(data: Uint8Array): Buffer {
  return Buffer.from(data.buffer, data.byteOffset, data.byteLength);
}
