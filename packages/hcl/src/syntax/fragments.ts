import type { Result } from "@yuba/diagnostics";
import { stringValue } from "@yuba/values";
import type { Expression, Step, Traversal } from "../expression.js";
import { Cursor, type Source } from "./cursor.js";
import { readExpression, readNumber } from "./expressions.js";
import { parsePlainString } from "./strings.js";
import { readTemplate } from "./templates.js";

export function expressionFrom(source: Source): Result<Expression> {
  return orInvalid(new Cursor(source, "expression"), (cursor) => {
    const expression = readExpression(cursor);
    cursor.expect(
      "end",
      "Extra text after the expression",
      "The expression ends before this. Remove it, or join it with an operator.",
    );
    return expression;
  });
}

export function templateFrom(source: Source): Result<Expression> {
  return orInvalid(new Cursor(source, "template"), (cursor) => readTemplate(cursor, undefined));
}

function orInvalid(cursor: Cursor, read: (cursor: Cursor) => Expression): Result<Expression> {
  const value = cursor.attempt(read) ?? { kind: "invalid", range: cursor.range(0, cursor.source.text.length) };
  return { value, diagnostics: cursor.diagnostics };
}

export function traversalFrom(source: Source): Result<Traversal | undefined> {
  const cursor = new Cursor(source, "expression");
  const traversal = cursor.attempt(readTraversal);
  return { value: cursor.diagnostics.length > 0 ? undefined : traversal, diagnostics: cursor.diagnostics };
}

const INVALID = "Invalid address";

function readTraversal(cursor: Cursor): Traversal {
  const root = cursor.expect("name", INVALID, "It must start with a name.");
  const steps: Step[] = [];
  while (cursor.peek().kind !== "end") steps.push(readStep(cursor));
  return { root: cursor.text(root), rootRange: cursor.rangeOf(root), steps, range: cursor.range(root.start) };
}

function readStep(cursor: Cursor): Step {
  const { start } = cursor.peek();
  if (cursor.accept(".")) {
    const name = cursor.text(
      cursor.expect("name", INVALID, "A name must follow the dot. An index goes in brackets, as in [0]."),
    );
    return { kind: "attribute", name, range: cursor.range(start) };
  }
  cursor.expect("[", INVALID, "Expected a dot and a name, or an index in brackets.");
  const { kind } = cursor.peek();
  if (kind !== "number" && kind !== "open-quote") {
    cursor.fail(
      INVALID,
      "An index is a number or a string in double quotes. A shell removes those quotes unless the whole address is in single quotes.",
    );
  }
  const key = kind === "number" ? readNumber(cursor) : stringValue(parsePlainString(cursor));
  cursor.expect("]", INVALID, 'Expected "]" after the index.');
  return { kind: "index", key, range: cursor.range(start) };
}
