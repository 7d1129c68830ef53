import fc from "fast-check";
import * as V from "../src/index.js";

export const SEEDED = { seed: 20_240_611, numRuns: 300 };

const name = fc.constantFrom("a", "b", "10", "9", "", "__proto__", "é", "😀", "\uffe0");
const text = fc.oneof(fc.string({ unit: "binary" }), fc.string({ minLength: 30, maxLength: 300 }));

export const decimal = fc
  .tuple(fc.bigInt({ min: -(10n ** 40n), max: 10n ** 40n }), fc.integer({ min: -60, max: 60 }))
  .map(([digits, power]) => `${digits}e${power}`);

const number = fc.oneof(
  decimal,
  fc.bigInt({ min: -(2n ** 65n), max: 2n ** 65n }).map(String),
  fc.integer().map(String),
  fc.constant("0.5"),
);

export const type = fc.letrec<{ type: V.Type }>((tie) => ({
  type: fc.oneof(
    { maxDepth: 3 },
    fc.constantFrom(V.stringType, V.numberType, V.boolType),
    fc.tuple(fc.constantFrom(V.listType, V.setType, V.mapType), tie("type")).map(([make, element]) => make(element)),
    fc.array(tie("type"), { maxLength: 3 }).map(V.tupleType),
    fc.array(fc.tuple(name, tie("type")), { maxLength: 3 }).map((attributes) => V.objectType(attributes)),
  ),
})).type;

const refinement = fc.record(
  {
    notNull: fc.boolean(),
    prefix: fc.constantFrom("", "a-", "é"),
    min: fc.record({ value: number.map(V.parseNumber), inclusive: fc.boolean() }),
    minLength: fc.nat(2),
    maxLength: fc.integer({ min: 2, max: 70_000 }),
  },
  { requiredKeys: [] },
);

function known(of: V.Type, unknowns: boolean) {
  const member = (each) => valueOf(each, unknowns);
  switch (of.kind) {
    case "string":
      return text.map(V.stringValue);
    case "number":
      return number.map((written) => V.numberValue(V.parseNumber(written)));
    case "list":
    case "set":
      return fc
        .array(member(of.element), { maxLength: 4 })
        .map((items) => (of.kind === "list" ? V.listValue : V.setValue)(items, of.element));
    case "map":
      return fc
        .array(fc.tuple(name, member(of.element)), { maxLength: 4 })
        .map((entries) => V.mapValue(entries, of.element));
    case "tuple":
      return fc.tuple(...of.elements.map(member)).map(V.tupleValue);
    case "object":
      return fc
        .tuple(...Array.from(of.attributes, ([key, each]) => fc.tuple(fc.constant(key), member(each))))
        .map(V.objectValue);
    default:
      return fc.boolean().map(V.boolValue);
  }
}

function valueOf(of: V.Type, unknowns: boolean): fc.Arbitrary<V.Value> {
  return fc.oneof(
    { weight: 8, arbitrary: known(of, unknowns) },
    { weight: 1, arbitrary: fc.constant(V.nullValue(of)) },
    { weight: Number(unknowns), arbitrary: refinement.map((more) => V.refine(V.unknownValue(of), more)) },
  );
}

export const knownValue = type.chain((of) => valueOf(of, false));
export const anyValue = type.chain((of) => valueOf(of, true));
