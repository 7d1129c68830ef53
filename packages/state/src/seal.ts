// What is kept on the local disk of a remote state is sealed with a key that only a reader of that state has.
import { DiagnosticError, errorOf } from "@yuba/diagnostics";

const [NONCE_LENGTH, TAG_LENGTH] = [12, 16];
const ENVELOPE = '{"encryption_version":"yuba-lineage-1","encrypted_data":"';

const crypto = (): typeof import("node:crypto") => require("node:crypto") as typeof import("node:crypto");

/** Encrypts and authenticates bytes under one key. */
export interface Seal {
  close(plain: Uint8Array): Buffer;
  /** Nothing if it was sealed under another key, or has been altered. */
  open(sealed: Buffer): Buffer | undefined;
}

/** AES-256-GCM under a key derived from a random secret, such as a lineage. */
export function sealOf(secret: string): Seal {
  const { createCipheriv, createDecipheriv, hkdfSync, randomBytes } = crypto();
  const key = Buffer.from(hkdfSync("sha256", secret, "", "yuba seal", 32));
  return {
    close(plain) {
      const nonce = randomBytes(NONCE_LENGTH);
      const cipher = createCipheriv("aes-256-gcm", key, nonce);
      return Buffer.concat([nonce, cipher.update(plain), cipher.final(), cipher.getAuthTag()]);
    },
    open(sealed) {
      try {
        const cipher = createDecipheriv("aes-256-gcm", key, sealed.subarray(0, NONCE_LENGTH));
        cipher.setAuthTag(sealed.subarray(-TAG_LENGTH));
        return Buffer.concat([cipher.update(sealed.subarray(NONCE_LENGTH, -TAG_LENGTH)), cipher.final()]);
      } catch {
        return undefined;
      }
    },
  };
}

export function sealState(plain: Uint8Array, lineage: string): Buffer {
  return Buffer.from(`${ENVELOPE}${sealOf(lineage).close(plain).toString("base64")}"}\n`);
}

/** Opens the `errored.tfstate` of a remote backend with its state's lineage, and gives nothing for any other file. */
export async function unsealState(
  bytes: Uint8Array,
  name: string,
  lineage: () => Promise<string | undefined>,
): Promise<Uint8Array | undefined> {
  if (Buffer.from(bytes.subarray(0, ENVELOPE.length)).toString() !== ENVELOPE) return undefined;
  const [data = ""] = Buffer.from(bytes.subarray(ENVELOPE.length)).toString().split('"', 1);
  const plain = sealOf((await lineage()) ?? "").open(Buffer.from(data, "base64"));
  if (plain) return plain;
  const detail = `${name} opens only with the lineage of the state that it was meant for. Give -lineage the one that was printed when the file was written.`;
  throw new DiagnosticError(errorOf("state-encrypted", "Sealed state", detail));
}
