import type { KeyObject } from "node:crypto";
import { stringType, stringValue } from "@yuba/values";
import { aNumber, aString, define, fail, integerOf, textFunction, textOf, type Definitions } from "./define.js";
import { base64Argument } from "./encoding/bytes.js";

const crypto = (): typeof import("node:crypto") => require("node:crypto") as typeof import("node:crypto");

export interface Digest {
  readonly name: string;
  readonly description: string;
  of(data: string | Uint8Array): string;
}

function digest(algorithm: string, encoding: "hex" | "base64"): Digest {
  return {
    name: encoding === "hex" ? algorithm : `base64${algorithm}`,
    description: `${algorithm.toUpperCase()} hash, in ${encoding === "hex" ? "hexadecimal" : "Base64"}`,
    of: (data) => crypto().createHash(algorithm).update(data).digest(encoding),
  };
}

/** Each is a function of a string, and of a file too. */
export const DIGESTS: readonly Digest[] = [
  ...["md5", "sha1", "sha256", "sha512"].map((algorithm) => digest(algorithm, "hex")),
  ...["sha256", "sha512"].map((algorithm) => digest(algorithm, "base64")),
];

const dashed = (bytes: Buffer): string =>
  bytes.toString("hex", 0, 16).replace(/^(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-");
const NAMESPACES = new Map([
  ["dns", "0"],
  ["url", "1"],
  ["oid", "2"],
  ["x500", "4"],
]);

function namespaceBytes(namespace: string): Buffer {
  if (NAMESPACES.has(namespace))
    return Buffer.from(`6ba7b81${NAMESPACES.get(namespace)}9dad11d180b400c04fd430c8`, "hex");
  const bare = namespace.length === 38 ? namespace.slice(1, -1) : namespace.replace(/^urn:uuid:(?=.{36}$)/i, "");
  const valid = /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/i.test(bare) || /^[0-9a-f]{32}$/i.test(namespace);
  return valid
    ? Buffer.from(bare.replaceAll("-", ""), "hex")
    : fail('must be "dns", "url", "oid", "x500" or a UUID', 0);
}

function uuidFromName(namespace: string, name: string): string {
  const bytes = crypto().createHash("sha1").update(namespaceBytes(namespace)).update(name).digest();
  bytes[6] = (bytes[6]! & 0x0f) | 0x50;
  bytes[8] = (bytes[8]! & 0x3f) | 0x80;
  return dashed(bytes);
}

/** OpenSSH's own format, which Node.js does not read: a series of fields, each led by its length. */
function openSshKey(body: string): KeyObject {
  let rest: Buffer = Buffer.from(body, "base64").subarray("openssh-key-v1\0".length);
  const take = (length: number): Buffer => {
    const taken = rest.subarray(0, length);
    rest = rest.subarray(length);
    return taken;
  };
  const field = (): Buffer => take(take(4).readUInt32BE());
  const [cipher] = [field(), field(), field(), take(4), field()];
  rest = field().subarray(8);
  if (cipher.toString() !== "none" || field().toString() !== "ssh-rsa") throw new Error("not a plain RSA key");
  const integer = (): bigint => BigInt(`0x${field().toString("hex")}`);
  const [n, e, d, qi, p, q] = [integer(), integer(), integer(), integer(), integer(), integer()];
  const members = Object.entries({ n, e, d, p, q, qi, dp: d % (p - 1n), dq: d % (q - 1n) }).map(([name, value]) => {
    const hex = value.toString(16);
    return [name, Buffer.from(hex.length % 2 === 1 ? `0${hex}` : hex, "hex").toString("base64url")] as const;
  });
  return crypto().createPrivateKey({ format: "jwk", key: { kty: "RSA", ...Object.fromEntries(members) } });
}

function rsaKey(pem: string): KeyObject {
  try {
    const [, openSsh] = /-----BEGIN OPENSSH PRIVATE KEY-----([^-]*)-----END/.exec(pem) ?? [];
    // With no passphrase given, OpenSSL would ask for one at the terminal.
    const key = openSsh ? openSshKey(openSsh) : crypto().createPrivateKey({ key: pem, passphrase: "" });
    if (key.asymmetricKeyType === "rsa") return key;
  } catch {
    // Whatever went wrong, the remedy is the same.
  }
  return fail("must be an RSA private key in PEM form, with no passphrase", 1);
}

function rsaDecrypt(ciphertext: string, pem: string): string {
  const [data, key] = [base64Argument(ciphertext), rsaKey(pem)];
  const mismatch = (): never => fail("the ciphertext was not made for this key");
  let padded: Buffer;
  try {
    // Node.js refuses to take off PKCS #1 v1.5 padding itself.
    padded = crypto().privateDecrypt({ key, padding: crypto().constants.RSA_NO_PADDING }, data);
  } catch {
    return mismatch();
  }
  const end = padded.indexOf(0, 2);
  return padded[0] === 0 && padded[1] === 2 && end >= 10 ? padded.toString("utf8", end + 1) : mismatch();
}

export const cryptoFunctions: Definitions = {
  ...Object.fromEntries(
    DIGESTS.map(({ name, description, of }) => [name, textFunction(`Gives a string's ${description}.`, ["str"], of)]),
  ),
  uuid: textFunction("Makes a random UUID, a new one on every call.", [], () => dashed(crypto().randomBytes(16))),
  uuidv5: textFunction("Makes the UUID that belongs to a name in a namespace.", ["namespace", "name"], uuidFromName),
  rsadecrypt: textFunction(
    "Decrypts Base64 ciphertext with an RSA private key.",
    ["ciphertext", "privatekey"],
    rsaDecrypt,
  ),
  bcrypt: define({
    description: "Hashes a password with a random salt, at a cost of 10 unless another is given.",
    parameters: [aString("str")],
    variadic: aNumber("cost"),
    returnType: stringType,
    call(args) {
      if (args.length > 2) fail("there can be only one cost", 2);
      const cost = args.length === 2 ? integerOf(args[1], 1) : 0;
      if (cost > 31) fail("must be no more than 31", 1);
      if (Buffer.byteLength(textOf(args[0])) > 72) fail("must be no longer than 72 bytes", 0);
      const { genSaltSync, hashSync } = require("bcryptjs") as {
        genSaltSync(cost: number): string;
        hashSync(text: string, salt: string): string;
      };
      return stringValue(
        hashSync(
          textOf(args[0]),
          genSaltSync(cost < 4 ? 10 : cost).replace("$2b$", () => "$2a$"),
        ),
      );
    },
  }),
};
