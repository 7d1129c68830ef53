import { defineBlock } from "@yuba/providers";
import {
  dynamicType,
  identical,
  nullValue,
  objectValue,
  refine,
  setValue,
  stringType,
  stringValue,
  unknownValue,
} from "@yuba/values";
import { propose } from "../src/propose.js";
import { resultBreaches } from "../src/result-rules.js";

// Sets of this size are paired through an index.
const many = (make) => Array.from({ length: 40 }, (_, i) => make(i));
const object = (entries) => objectValue(Object.entries(entries));
const rule = (id, name) => object({ id, name: stringValue(name) });
const open = many((i) => rule(unknownValue(stringType), `n${i}`));
const made = many((i) => rule(stringValue(`id${99 - i}`), `n${i}`));
const begun = many((i) => refine(unknownValue(stringType), { prefix: `${i}-`, notNull: true }));
const LACKS = "lacks an element that was planned";
const HOLDS = "holds an element that was not planned";

test.each([
  ["all are made", open, made, []],
  ["one has another name", open, made.with(5, rule(stringValue("x"), "other")), [LACKS]],
  ["one is missing", open, made.slice(1), [LACKS]],
  ["one is extra", open, [...made, rule(stringValue("x"), "n1")], [HOLDS]],
  ["one is foreign, and two merged", [...open, open[0]], [...made, rule(stringValue("x"), "other")], [HOLDS]],
  ["strings start as promised", begun, many((i) => stringValue(`${i}-x`)), []],
  ["a string starts otherwise", begun, many((i) => stringValue(`${i || "z"}-x`)), [LACKS]],
  ["wholly unknown ones merge", many(() => unknownValue(stringType)), many((i) => stringValue(`${i % 20}`)), []],
])("a large set's result: %s", (_, planned, actual, problems) => {
  const shape = defineBlock({ attributes: { all: dynamicType } });
  const breaches = resultBreaches(shape, object({ all: setValue(planned) }), object({ all: setValue(actual) }));
  expect(breaches.map(({ problem }) => problem)).toEqual(problems);
});

test("each block of a large set keeps its own computed values", () => {
  const block = defineBlock({ attributes: { id: { type: stringType, computed: true }, name: stringType } });
  const shape = { attributes: new Map(), blocks: new Map([["rules", { nesting: "set", block }]]) };
  const added = rule(nullValue(stringType), "new");
  const config = object({ rules: setValue([...many((i) => rule(nullValue(stringType), `n${i}`)), added]) });
  const proposed = propose(shape, object({ rules: setValue(made) }), config);
  expect(identical(proposed, object({ rules: setValue([...made, added]) }))).toBe(true);
});
