// A self-signed X.509 certificate, which Node.js can read but not make.

export interface Certificate {
  /** PEM. */
  readonly certificate: string;
  /** PEM. */
  readonly privateKey: string;
  /** As a plugin's handshake line carries it: base64 DER with no padding. */
  readonly handshakeField: string;
}

const [INTEGER, BITS, OCTETS, OID, UTF8, UTC_TIME, LONG_TIME, SEQUENCE, SET] = [2, 3, 4, 6, 12, 23, 24, 48, 49];
const [VERSION_TAG, EXTENSIONS_TAG, DNS_NAME_TAG] = [0xa0, 0xa3, 0x82];
const HOST = "localhost";
const [DAY_MS, YEAR_MS] = [86_400_000, 365 * 86_400_000];

function der(tag: number, ...parts: readonly Uint8Array[]): Buffer {
  const content = Buffer.concat(parts);
  const { length } = content;
  const size = length < 128 ? [length] : length < 256 ? [0x81, length] : [0x82, length >> 8, length & 255];
  return Buffer.concat([Uint8Array.of(tag, ...size), content]);
}

const hex = (digits: string): Buffer => Buffer.from(digits, "hex");
const oid = (digits: string): Buffer => der(OID, hex(digits));
const extension = (id: string, value: Buffer): Buffer => der(SEQUENCE, oid(id), der(OCTETS, value));

function time(milliseconds: number): Buffer {
  const text = new Date(milliseconds).toISOString().replace(/[-:T]|\.\d+/g, "");
  return text < "2050" ? der(UTC_TIME, Buffer.from(text.slice(2))) : der(LONG_TIME, Buffer.from(text));
}

export function toPem(base64: string): string {
  const padded = Buffer.from(base64, "base64").toString("base64");
  return `-----BEGIN CERTIFICATE-----\n${padded.replace(/.{1,64}/g, "$&\n")}-----END CERTIFICATE-----\n`;
}

/** A new P-256 key for `localhost`. Each end of a plugin's connection makes one, and trusts only the other's. */
export function createCertificate(): Certificate {
  const { generateKeyPairSync, randomBytes, sign } = require("node:crypto") as typeof import("node:crypto");
  const { publicKey, privateKey } = generateKeyPairSync("ec", { namedCurve: "P-256" });
  const ecdsaWithSha256 = der(SEQUENCE, oid("2a8648ce3d040302"));
  const commonName = der(SEQUENCE, der(SET, der(SEQUENCE, oid("550403"), der(UTF8, Buffer.from(HOST)))));
  const extensions = [
    extension("551d13", der(SEQUENCE, hex("0101ff"))), // It is its own authority,
    extension("551d25", der(SEQUENCE, oid("2b06010505070301"), oid("2b06010505070302"))), // for a server or a client,
    extension("551d11", der(SEQUENCE, der(DNS_NAME_TAG, Buffer.from(HOST)))), // with this name.
  ];
  const body = der(
    SEQUENCE,
    der(VERSION_TAG, der(INTEGER, hex("02"))),
    der(INTEGER, hex("01"), randomBytes(15)),
    ecdsaWithSha256,
    commonName,
    der(SEQUENCE, time(Date.now() - DAY_MS), time(Date.now() + YEAR_MS)),
    commonName,
    publicKey.export({ type: "spki", format: "der" }),
    der(EXTENSIONS_TAG, der(SEQUENCE, ...extensions)),
  );
  const signature = der(BITS, hex("00"), sign("sha256", body, privateKey));
  const base64 = der(SEQUENCE, body, ecdsaWithSha256, signature).toString("base64");
  return {
    certificate: toPem(base64),
    privateKey: privateKey.export({ type: "pkcs8", format: "pem" }) as string,
    handshakeField: base64.replace(/=+$/, ""),
  };
}
