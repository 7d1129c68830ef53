import { error } from "@yuba/diagnostics";
import type { Value } from "@yuba/values";
import { KEYWORD_VALUES, numberFromText } from "../constants.js";
import { isStep, type Accessor, type BinaryOperator, type Expression, type Pair, type Step } from "../expression.js";
import type { Cursor } from "./cursor.js";
import { readTemplate } from "./templates.js";
import type { Token, TokenKind } from "./token.js";

/** Zero for a token that is not a binary operator. */
function precedenceOf(kind: TokenKind): number {
  if (kind === "||") return 1;
  if (kind === "&&") return 2;
  if (kind === "==" || kind === "!=") return 3;
  if (kind === "<" || kind === "<=" || kind === ">" || kind === ">=") return 4;
  if (kind === "+" || kind === "-") return 5;
  return kind === "*" || kind === "/" || kind === "%" ? 6 : 0;
}

export function readExpression(cursor: Cursor): Expression {
  cursor.descend();
  const { start } = cursor.peek();
  let result = readBinary(cursor, 1);
  if (cursor.accept("?")) {
    const whenTrue = readExpression(cursor);
    cursor.expect(
      ":",
      "Incomplete conditional",
      'Expected ":" and the result for a false condition. To split a conditional over lines, put it in parentheses.',
    );
    result = {
      kind: "conditional",
      condition: result,
      whenTrue,
      whenFalse: readExpression(cursor),
      range: cursor.range(start),
    };
  }
  cursor.depth--;
  return result;
}

function readBinary(cursor: Cursor, lowest: number): Expression {
  const { start } = cursor.peek();
  let left = readOperand(cursor);
  for (let level; (level = precedenceOf(cursor.peek().kind)) >= lowest;) {
    const operator = cursor.take().kind as BinaryOperator;
    left = { kind: "binary", operator, left, right: readBinary(cursor, level + 1), range: cursor.range(start) };
  }
  return left;
}

function readOperand(cursor: Cursor): Expression {
  const { kind, start } = cursor.peek();
  if (kind === "-" || kind === "!") {
    cursor.take();
    cursor.descend();
    const operand = readOperand(cursor);
    cursor.depth--;
    return { kind: "unary", operator: kind, operand, range: cursor.range(start) };
  }
  let source = readTerm(cursor);
  const next = cursor.peek().kind;
  if (next !== "." && next !== "[") return source;
  let accessors = readAccessors(cursor);
  if (source.kind === "traversal") {
    const dynamic = accessors.findIndex((accessor) => !isStep(accessor));
    const steps = (dynamic < 0 ? accessors : accessors.slice(0, dynamic)) as Step[];
    const { root, rootRange } = source.traversal;
    const range = { file: rootRange.file, start: rootRange.start, end: (steps.at(-1)?.range ?? rootRange).end };
    source = { kind: "traversal", traversal: { root, rootRange, steps, range }, range };
    if (dynamic < 0) return source;
    accessors = accessors.slice(dynamic);
  }
  return { kind: "access", source, accessors, range: cursor.range(start) };
}

function readAccessors(cursor: Cursor): Accessor[] {
  const accessors: Accessor[] = [];
  for (;;) {
    const { kind } = cursor.peek();
    if (kind === "[") accessors.push(readBrackets(cursor));
    else if (kind !== ".") return accessors;
    else {
      const { start } = cursor.take();
      accessors.push(cursor.accept("*") ? readAttributeSplat(cursor, start) : readDotted(cursor, start));
    }
  }
}

/** `.*` reaches only as far as the dotted steps that follow it. */
function readAttributeSplat(cursor: Cursor, start: number): Accessor {
  const each: Step[] = [];
  while (cursor.peek().kind === ".") {
    const dot = cursor.take();
    if (cursor.peek().kind === "*")
      cursor.fail("Nested splat", 'One ".*" cannot follow another. Write "[*]" for both.');
    each.push(readDotted(cursor, dot.start));
  }
  return { kind: "splat", each, range: cursor.range(start) };
}

function readDotted(cursor: Cursor, start: number): Step {
  const token = cursor.peek();
  if (token.kind !== "number") {
    cursor.expect("name", "Invalid attribute name", 'A name must follow the dot. For any other key, write ["key"].');
    return { kind: "attribute", name: cursor.text(token), range: cursor.range(start) };
  }
  if (cursor.text(token).includes("."))
    cursor.fail("Invalid index", "Dotted indexes cannot be chained. Write them in brackets, as in [0][1].");
  return { kind: "index", key: readNumber(cursor), range: cursor.range(start) };
}

function readBrackets(cursor: Cursor): Accessor {
  const open = cursor.take();
  if (cursor.accept("*")) {
    cursor.close("]", open, "Unclosed splat", 'Expected "]" after "[*".');
    cursor.descend();
    const each = readAccessors(cursor);
    cursor.depth--;
    return { kind: "splat", each, range: cursor.range(open.start) };
  }
  const outer = cursor.setNewlines(false);
  const key = readExpression(cursor);
  cursor.close(
    "]",
    open,
    "Unclosed index",
    'Expected "]" after the index. For a range of elements, use the slice function.',
  );
  cursor.newlines = outer;
  const literal = key.kind === "template" && key.parts.length === 1 ? key.parts[0]! : key;
  const range = cursor.range(open.start);
  return literal.kind === "literal" ? { kind: "index", key: literal.value, range } : { kind: "computed", key, range };
}

export function readNumber(cursor: Cursor): Value {
  const value = numberFromText(cursor.text(cursor.peek()));
  if (!value)
    cursor.fail("Invalid number", "This is not a number. If it is a version or an address, put it in quotes.");
  cursor.take();
  return value;
}

function readTerm(cursor: Cursor): Expression {
  const token = cursor.peek();
  switch (token.kind) {
    case "name":
      return readName(cursor);
    case "number":
      return { kind: "literal", value: readNumber(cursor), range: cursor.rangeOf(token) };
    case "open-quote":
    case "open-heredoc":
      return readTemplate(cursor, cursor.take());
    case "(":
    case "[":
    case "{": {
      cursor.take();
      const outer = cursor.setNewlines(false);
      const result = readBracketed(cursor, token);
      cursor.newlines = outer;
      return result;
    }
    case "newline":
    case "end":
      return cursor.fail(
        "Missing expression",
        "A value is missing here. To continue an expression on the next line, put it in parentheses.",
      );
    default:
      if (cursor.source.text.startsWith("<<", token.start)) {
        cursor.fail(
          "Invalid heredoc",
          'A heredoc starts with "<<" or "<<-" and a name, with nothing else on the line, not even a space.',
        );
      }
      return cursor.fail(
        "Invalid expression",
        "Expected a value here, such as a number, a quoted string or a reference.",
      );
  }
}

const NO_STEPS: readonly Step[] = [];

function readName(cursor: Cursor): Expression {
  const token = cursor.take();
  const root = cursor.text(token);
  const next = cursor.peek().kind;
  if (next === "(" || next === "::") return readCall(cursor, root, token.start);
  const range = cursor.rangeOf(token);
  const value = root.length <= 5 ? KEYWORD_VALUES.get(root) : undefined;
  if (value) return { kind: "literal", value, range };
  return { kind: "traversal", traversal: { root, rootRange: range, steps: NO_STEPS, range }, range };
}

function readCall(cursor: Cursor, name: string, start: number): Expression {
  while (cursor.accept("::"))
    name += `::${cursor.text(cursor.expect("name", "Missing function name", 'A name must follow "::".'))}`;
  const nameRange = cursor.range(start);
  const open = cursor.expect("(", "Missing arguments", 'A name with "::" is a function, so "(" must follow it.');
  const outer = cursor.setNewlines(false);
  const args: Expression[] = [];
  let expandLast = false;
  while (!startsClosing(cursor, ")")) {
    args.push(readExpression(cursor));
    expandLast = cursor.accept("...");
    if (expandLast || !cursor.accept(",")) break;
  }
  if (expandLast)
    cursor.close(")", open, "Unclosed call", 'Only the last argument can take "...", so ")" must follow it.');
  else cursor.close(")", open, "Missing comma", 'Expected a comma before the next argument, or ")" to end the call.');
  cursor.newlines = outer;
  return { kind: "call", name, nameRange, arguments: args, expandLast, range: cursor.range(start) };
}

function startsClosing(cursor: Cursor, closer: TokenKind): boolean {
  const { kind } = cursor.peek();
  return kind === closer || kind === "end";
}

function readBracketed(cursor: Cursor, open: Token): Expression {
  if (open.kind === "(") {
    const inner = readExpression(cursor);
    cursor.close(")", open, "Unclosed parenthesis", 'Expected ")" to end the expression.');
    return { kind: "parentheses", inner, range: cursor.range(open.start) };
  }
  if (cursor.acceptKeyword("for")) return readFor(cursor, open);
  if (open.kind === "{") return readObject(cursor, open);
  const items: Expression[] = [];
  while (!startsClosing(cursor, "]")) {
    items.push(readExpression(cursor));
    if (!cursor.accept(",")) break;
  }
  cursor.close("]", open, "Missing comma", 'Expected a comma before the next item, or "]" to end the list.');
  return { kind: "tuple", items, range: cursor.range(open.start) };
}

function readObject(cursor: Cursor, open: Token): Expression {
  cursor.newlines = true;
  const pairs: Pair[] = [];
  do {
    while (cursor.accept("newline"));
    if (startsClosing(cursor, "}")) break;
    const key = readKey(cursor);
    if (!cursor.accept("=") && !cursor.accept(":")) {
      cursor.fail(
        "Missing value",
        'Expected "=" and a value after this key. A key with spaces or punctuation needs quotes, and an object cannot hold blocks.',
      );
    }
    pairs.push({ key, value: readExpression(cursor) });
  } while (cursor.accept("newline") || cursor.accept(","));
  cursor.close(
    "}",
    open,
    "Missing separator",
    'Expected a comma or a new line before the next key, or "}" to end the object.',
  );
  return { kind: "object", pairs, range: cursor.range(open.start) };
}

function readKey(cursor: Cursor): Expression {
  const first = cursor.peek();
  const key = readExpression(cursor);
  const { range } = key;
  if (key.kind === "traversal") return { kind: "key", traversal: key.traversal, range };
  if (key.kind !== "literal" || first.kind !== "name") return key;
  return { kind: "key", traversal: { root: cursor.text(first), rootRange: range, steps: NO_STEPS, range }, range };
}

export interface LoopHead {
  readonly keyName: string | undefined;
  readonly valueName: string;
  readonly collection: Expression;
}

const INVALID_FOR = "Invalid for expression";

/** `k, v in collection`, after the `for`. */
export function parseLoopHead(cursor: Cursor): LoopHead {
  const first = cursor.text(
    cursor.expect(
      "name",
      INVALID_FOR,
      'A name for each element must follow "for". If "for" is a key, put it in quotes.',
    ),
  );
  const second = cursor.accept(",")
    ? cursor.text(cursor.expect("name", INVALID_FOR, "A second name must follow the comma."))
    : undefined;
  if (!cursor.acceptKeyword("in")) cursor.fail(INVALID_FOR, 'Expected "in" and a collection after the names.');
  return {
    keyName: second === undefined ? undefined : first,
    valueName: second ?? first,
    collection: readExpression(cursor),
  };
}

function readFor(cursor: Cursor, open: Token): Expression {
  const { keyName, valueName, collection } = parseLoopHead(cursor);
  cursor.expect(":", INVALID_FOR, 'Expected ":" after the collection.');
  const first = readExpression(cursor);
  const [key, value] = cursor.accept("=>") ? [first, readExpression(cursor)] : [undefined, first];
  const group = cursor.accept("...");
  const condition = cursor.acceptKeyword("if") ? readExpression(cursor) : undefined;
  const closer = open.kind === "{" ? "}" : "]";
  const expected = closer === "}" && !key ? '"=>" and a value after the key' : `"if" and a condition, or "${closer}"`;
  cursor.close(closer, open, INVALID_FOR, `Expected ${expected}.`);
  const range = cursor.range(open.start);
  if (closer === "}" ? !key : key || group) {
    const detail =
      closer === "}"
        ? 'In braces it makes an object, so it needs "key => value". For a list, use square brackets.'
        : 'In square brackets it makes a list, so it takes neither "=>" nor "...". For an object, use braces.';
    cursor.diagnostics.push(error(INVALID_FOR, detail, first.range));
    return { kind: "invalid", range };
  }
  return { kind: "for", keyName, valueName, collection, key, value, condition, group, range };
}
