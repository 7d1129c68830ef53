import { buf as crc32 } from "crc-32";
import { instanceText } from "../format/write.js";
import type { State, StoredInstance } from "../model.js";

const toHex = (checksum: number): string => (checksum >>> 0).toString(16).padStart(8, "0");

/** A CRC-32 in eight hex digits. */
export const checksumOf = (bytes: Uint8Array): string => toHex(crc32(bytes));

const checksums = new WeakMap<StoredInstance, number>();

/** Tells two states with one serial apart, however a store or another program has laid out their JSON. */
export function fingerprint({ instances }: State): string {
  let sum = 0;
  for (const [address, instance] of instances) {
    if (instance.address.mode !== "managed") continue;
    let checksum = checksums.get(instance);
    if (checksum === undefined) {
      checksums.set(instance, (checksum = crc32(Buffer.from(address + instanceText(instance)))));
    }
    sum = (sum + checksum) >>> 0;
  }
  return toHex(sum);
}
