import { createScope, evaluate, parseExpression } from "@yuba/hcl";
import { createFunctions, typeFunction } from "../src/index.js";

const functions = new Map(createFunctions({ baseDirectory: ".", impure: "unknown" })).set("type", typeFunction);

test.each([
  ['sensitive("a")', "string"],
  ["sensitive({ hunter2 = 1 })", "(sensitive value)"],
  ["sensitive(tolist([{ hunter2 = 1 }]))", "list((sensitive value))"],
  ["tolist([{ a = sensitive({ hunter2 = 1 }) }])", "list(object({ a: (sensitive value), }))"],
  ["[sensitive([1, 2]), { a = 1 }]", "tuple([ (sensitive value), object({ a: number, }), ])"],
])("type(%s) is %s", (source, expected) => {
  const { value } = evaluate(parseExpression(`type(${source})`, "test").value, createScope({ functions }));
  expect(value.value.replace(/\s+/g, " ")).toBe(expected);
});
