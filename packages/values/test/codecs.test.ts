import fc from "fast-check";
import * as V from "../src/index.js";
import { SEEDED, anyValue, knownValue, type } from "./arbitraries.js";

const hex = (bytes) => Buffer.from(bytes).toString("hex");
const number = (text) => V.numberValue(V.parseNumber(text));

describe.each([
  ["its own type", (value) => value.type],
  ["any type", () => V.dynamicType],
])("as %s", (_, typeOf) => {
  test("a value survives MessagePack", () => {
    const survives = (value) =>
      V.identical(V.decodeMsgpack(V.encodeMsgpack(value, typeOf(value)), typeOf(value)), value);
    fc.assert(fc.property(anyValue, survives), SEEDED);
  });

  test("a known value survives JSON", () => {
    const survives = (value) => V.identical(V.decodeJson(V.encodeJson(value, typeOf(value)), typeOf(value)), value);
    fc.assert(fc.property(knownValue, survives), SEEDED);
  });
});

test("a type survives JSON, through either parser", () => {
  const survives = (of, parse) => V.typeEquals(V.typeFromJson(parse(V.stringifyJson(V.typeToJson(of)))), of);
  fc.assert(fc.property(type, fc.constantFrom(V.parseJson, JSON.parse), survives), SEEDED);
});

test("a JSON document means the same after reading and writing", () => {
  fc.assert(
    fc.property(fc.jsonValue({ stringUnit: "binary" }), fc.constantFrom(0, 2), (data, indent) => {
      const text = JSON.stringify(data, null, indent);
      expect(JSON.stringify(JSON.parse(V.stringifyJson(V.parseJson(text), indent)), null, indent)).toBe(text);
    }),
    SEEDED,
  );
});

test("damaged data gives a value or a CodecError, and nothing else", () => {
  fc.assert(
    fc.property(knownValue, fc.nat(), fc.nat(255), (value, at, byte) => {
      const [packed, json] = [V.encodeMsgpack(value, V.dynamicType), Buffer.from(V.encodeJson(value, V.dynamicType))];
      packed[at % packed.length] = json[at % json.length] = byte;
      for (const read of [
        () => V.decodeMsgpack(packed, V.dynamicType),
        () => V.decodeJson(json.toString(), V.dynamicType),
      ]) {
        try {
          read();
        } catch (error) {
          expect(error).toBeInstanceOf(V.CodecError);
        }
      }
    }),
    SEEDED,
  );
});

test.each([
  [number("127"), "7f"],
  [number("128"), "cc80"],
  [number("65536"), "ce00010000"],
  [number("-33"), "d0df"],
  [number("-32769"), "d2ffff7fff"],
  [number("9223372036854775807"), "cf7fffffffffffffff"],
  [number("9223372036854775808"), `b3${hex("9223372036854775808")}`],
  [number("0.5"), "cb3fe0000000000000"],
  [number("0.1"), `a3${hex("0.1")}`],
  [number("Inf"), "cb7ff0000000000000"],
  [V.unknownValue(V.stringType), "d40000"],
  [V.unknownValue(V.stringType, { notNull: true }), "c7030c8101c2"],
  [V.unknownValue(V.stringType, { prefix: "a" }), "d60c8102a161"],
  [V.fromPlain({ b: null, a: [true] }), "82a16191c3a162c0"],
])("MessagePack form %#", (value, bytes) => expect(hex(V.encodeMsgpack(value, value.type))).toBe(bytes));

test("long collections and strings survive MessagePack", () => {
  const value = V.fromPlain([Array.from({ length: 70_000 }, (_, i) => i), "é".repeat(40_000), "\ufeffa"]);
  expect(V.identical(V.decodeMsgpack(V.encodeMsgpack(value, value.type), value.type), value)).toBe(true);
});

test("JSON is written as Go writes it", () => {
  expect(V.encodeJson(V.fromPlain({ "10": "<&>\u2028\b\x7f", "9": 1e21 }), V.dynamicType)).toBe(
    '{"value":{"10":"\\u003c\\u0026\\u003e\\u2028\\b\x7f","9":1000000000000000000000},"type":["object",{"10":"string","9":"number"}]}',
  );
  expect(V.stringifyJson({ a: [], b: undefined, c: new Map([["d", [new V.JsonNumber("1.50")]]]) }, 2)).toBe(
    '{\n  "a": [],\n  "c": {\n    "d": [\n      1.50\n    ]\n  }\n}',
  );
});

const servers = V.objectType([["ports", V.listType(V.numberType)]]);

test.each([
  [() => V.decodeJson('{"ports": [1, "hunter2"]}', servers), ".ports[1]: a number is required"],
  [() => V.decodeJson('{"other": 1}', servers), ".other: there is no such attribute"],
  [
    () => V.encodeJson(V.objectValue([["ports", V.unknownValue()]]), servers),
    ".ports: an unknown value cannot be written as JSON",
  ],
  [
    () => V.encodeMsgpack(V.tupleValue([V.mark(V.stringValue("hunter2"), "sensitive")]), V.dynamicType),
    "[0]: a marked value cannot be written",
  ],
  [
    () => V.decodeMsgpack(Uint8Array.of(0xdd, 255, 255, 255, 255), V.listType(V.boolType)),
    "[0]: the data ends too soon",
  ],
  [() => V.parseJson('{"a": 01}'), 'expected a comma or "}", at offset 7'],
  [() => V.parseJson("[] ]"), "expected the end of the JSON, at offset 3"],
  [() => V.parseJson("[".repeat(100_000)), "the JSON is nested more than 1000 deep, at offset 1000"],
  [() => V.fromPlain({ a: [new Date()] }), ".a[0]: the language has nothing like a Date"],
])("failure %# says where", (attempt, message) => expect(attempt).toThrow(new V.CodecError(message)));

test("plain data comes back as it went in", () => {
  const data = JSON.parse('{"__proto__": [0.1, 1e-7, null, "a", true]}');
  expect(JSON.stringify(V.toPlain(V.fromPlain(data)))).toBe(JSON.stringify(data));
  expect(V.toPlain(V.fromPlain(2n ** 70n + 1n))).toBe(2n ** 70n + 1n);
});
