import { X509Certificate } from "node:crypto";
import fc from "fast-check";
import { createCertificate } from "../src/wire/certificate.js";
import { decode, encode } from "../src/wire/protobuf.js";

const INNER = { number: [1, "int"] };
const MESSAGE = { ...INNER, text: [2, "string"], inner: [3, INNER, "repeated"], flag: [16, "bool"] };

test.each([
  [{ number: 150 }, "089601"],
  [{ number: 0 }, "0800"],
  [{ number: -2 }, "08feffffffffffffffff01"],
  [{ text: "é" }, "1202c3a9"],
  [{ inner: [{ number: 1 }, {}] }, "1a0208011a00"],
  [{ flag: true }, "800101"],
])("%j is %s", (data, hex) => {
  expect(encode(MESSAGE, data).toString("hex")).toBe(hex);
  expect(decode(MESSAGE, Buffer.from(hex, "hex"))).toEqual(data);
});

test("whatever is encoded decodes to the same", () => {
  const inner = fc.record({ number: fc.maxSafeInteger() });
  const data = fc.record({
    text: fc.string({ unit: "binary", size: "large" }),
    inner: fc.array(inner, { minLength: 1 }),
  });
  const same = (each) => expect(decode(MESSAGE, encode(MESSAGE, each))).toEqual(each);
  fc.assert(fc.property(data, same), { seed: 1 });
});

test("unknown fields of each wire type are passed over", () => {
  const unknown = ["2001", "290102030405060708", "32026869", "3d01020304"].join("");
  expect(decode(MESSAGE, Buffer.from(`${unknown}0807`, "hex"))).toEqual({ number: 7 });
});

test.each(["08", "0880", "1205ab", "1a0208", "1a01089601", "23", "29ff"])("%s is malformed", (hex) => {
  expect(() => decode(MESSAGE, Buffer.from(hex, "hex"))).toThrow(/malformed/);
});

test("a certificate is for localhost, signed by its own key", () => {
  const { certificate, handshakeField } = createCertificate();
  const parsed = new X509Certificate(certificate);
  expect([parsed.checkHost("localhost"), parsed.verify(parsed.publicKey)]).toEqual(["localhost", true]);
  expect(parsed.raw.equals(Buffer.from(handshakeField, "base64"))).toBe(true);
});
