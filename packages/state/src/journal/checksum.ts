import { instanceText } from "../format/write.js";
import type { State, StoredInstance } from "../model.js";

const TABLE = Int32Array.from({ length: 256 }, (_, byte) => {
  let remainder = byte;
  for (let bit = 0; bit < 8; bit++) remainder = remainder & 1 ? 0xedb88320 ^ (remainder >>> 1) : remainder >>> 1;
  return remainder;
});

/** zlib's CRC-32, which early releases of Node.js 20 do not offer. */
export function crc32(bytes: Uint8Array): number {
  let crc = -1;
  for (let i = 0; i < bytes.length; i++) crc = TABLE[(crc ^ bytes[i]!) & 0xff]! ^ (crc >>> 8);
  return ~crc >>> 0;
}

export const toHex = (checksum: number): string => checksum.toString(16).padStart(8, "0");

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
