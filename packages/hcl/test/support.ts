import { formatRange } from "@yuba/diagnostics";
import { dynamicType, fromPlain, mark, stringType, stringValue, toPlain, unknownValue } from "@yuba/values";
import { createScope, evaluate, FunctionError, parse, parseExpression } from "../src/index.js";

export const SECRET = "plum-orbit-7431";

export const scope = createScope({
  variables: {
    n: fromPlain(2),
    list: fromPlain(["a", "b"]),
    user: fromPlain({ name: "Ada", tags: { team: "core" } }),
    later: unknownValue(stringType),
    secret: mark(stringValue(SECRET), "sensitive"),
    secrets: mark(fromPlain([SECRET, SECRET]), "sensitive"),
    vault: mark(fromPlain({ [SECRET]: 1 }), "ephemeral"),
  },
  functions: {
    upper: {
      parameters: [{ name: "text", type: stringType }],
      returnType: stringType,
      call: ([text]) => stringValue(text.value.toUpperCase()),
    },
    "provider::x::reject": {
      parameters: [{ name: "text", type: stringType }],
      returnType: stringType,
      call([text]) {
        throw new FunctionError(`${text.value} is no good`, { argument: 0 });
      },
    },
    first: {
      parameters: [],
      variadic: { name: "values", type: dynamicType },
      returnType: dynamicType,
      call: ([value]) => value,
      callUnevaluated: (args) =>
        args.map((arg) => arg.evaluate()).find(({ diagnostics }) => diagnostics.length === 0).value,
    },
  },
});

export function clean({ value, diagnostics }) {
  expect(diagnostics).toEqual([]);
  return value;
}

export const expression = (text, syntax?) => clean(parseExpression(text, "e", { syntax }));
export const body = (text, name = "a.tf") => clean(parse(text, name));
export const run = (text, within = scope) => evaluate(expression(text), within);
export const plain = (source, within = scope) => toPlain(clean(evaluate(source, within)));
export const valueOf = (text) => plain(expression(text));

/** Each diagnostic as `1,5-6 Summary`. */
export const brief = ({ diagnostics }) =>
  diagnostics.map(({ subject, summary }) => `${formatRange(subject).replace(/^.*:/, "")} ${summary}`);
