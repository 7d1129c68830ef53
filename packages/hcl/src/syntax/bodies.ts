import { error, type SourceRange } from "@yuba/diagnostics";
import type { Attribute, Block, Body } from "../body/body.js";
import { duplicateArgument } from "../body/problems.js";
import type { Expression } from "../expression.js";
import { MAX_ERRORS, type Cursor } from "./cursor.js";
import { readExpression } from "./expressions.js";
import { skipItem } from "./recovery.js";
import { parsePlainString } from "./strings.js";
import type { Token } from "./token.js";

interface Items {
  readonly attributes: Map<string, Attribute>;
  readonly blocks: Block[];
}

export function readFile(cursor: Cursor): Body {
  const items = readItems(cursor, "end");
  return nativeBody(items, cursor.range(0, cursor.source.text.length));
}

function nativeBody({ attributes, blocks }: Items, range: SourceRange): Body {
  const missingRange = { file: range.file, start: range.start, end: range.start };
  return { kind: "native", attributes, blocks, range, missingRange };
}

function readItems(cursor: Cursor, closer: "}" | "end"): Items {
  const items: Items = { attributes: new Map(), blocks: [] };
  const read = (): boolean => readItem(cursor, items);
  for (;;) {
    while (cursor.accept("newline"));
    if (cursor.diagnostics.length >= MAX_ERRORS) cursor.index = cursor.tokens.length - 1;
    const { kind } = cursor.peek();
    if (kind === closer || kind === "end") return items;
    const first = cursor.index;
    // A closing bracket after an error is most likely an echo of that error.
    const echo =
      cursor.diagnostics.length > 0 && (kind === "}" || kind === "]" || kind === ")" || kind === "close-sequence");
    if (echo || !cursor.attempt(read)) skipItem(cursor, first);
  }
}

function readItem(cursor: Cursor, items: Items): true {
  if (cursor.peek().kind === "open-quote") {
    cursor.fail(
      "Invalid argument name",
      "An argument's name takes no quotes. If this is JSON, the file's name must end in .json.",
    );
  }
  const name = cursor.expect(
    "name",
    "Argument or block expected",
    'Write an argument as "name = value", or a block as "type { ... }".',
  );
  const isAttribute = cursor.accept("=");
  if (isAttribute) readAttribute(cursor, name, items);
  else items.blocks.push(readBlock(cursor, name));
  if (cursor.accept("newline") || cursor.peek().kind === "end") return true;
  if (cursor.peek().kind === ",")
    cursor.fail("Unexpected comma", "Arguments and blocks go on lines of their own, with no commas between them.");
  cursor.fail(
    "Missing new line",
    isAttribute
      ? "The argument's value ends before this. Put the next argument on a new line; text needs quotes around it."
      : "Nothing can follow a block's closing brace on its line.",
  );
}

function readAttribute(cursor: Cursor, nameToken: Token, { attributes }: Items): void {
  const name = cursor.text(nameToken);
  const nameRange = cursor.rangeOf(nameToken);
  const { start, end } = cursor.peek();
  let expression: Expression | undefined;
  try {
    expression = readExpression(cursor);
  } finally {
    // A broken argument is kept, so that it is not reported as missing too.
    const last = expression ? cursor.lastEnd : Math.max(cursor.lastEnd, end);
    expression ??= { kind: "invalid", range: cursor.range(start, last) };
    const first = attributes.get(name);
    if (first) cursor.diagnostics.push(duplicateArgument(first, nameRange));
    else attributes.set(name, { name, expression, range: cursor.range(nameToken.start, last), nameRange });
  }
}

function readBlock(cursor: Cursor, typeToken: Token): Block {
  const labels: string[] = [];
  const labelRanges: SourceRange[] = [];
  for (let token; (token = cursor.peek()).kind === "name" || token.kind === "open-quote";) {
    labels.push(token.kind === "name" ? cursor.text(cursor.take()) : parsePlainString(cursor));
    labelRanges.push(cursor.range(token.start));
  }
  const headerRange = cursor.range(typeToken.start);
  const open = cursor.peek();
  if (!cursor.accept("{")) cursor.fail("Argument or block expected", explainHeader(open, labels.length));
  cursor.descend();
  const { kind } = cursor.peek();
  const items = kind === "newline" || kind === "}" || kind === "end" ? readItems(cursor, "}") : readOneLine(cursor);
  cursor.depth--;
  if (!cursor.accept("}") && cursor.diagnostics.length === 0) {
    const detail = 'The file ends before this block\'s "}". The missing brace may belong to a block inside it.';
    cursor.diagnostics.push(error("Unclosed block", detail, cursor.rangeOf(open)));
  }
  return {
    type: cursor.text(typeToken),
    labels,
    body: nativeBody(items, cursor.range(open.start)),
    range: cursor.range(typeToken.start),
    headerRange,
    typeRange: cursor.rangeOf(typeToken),
    labelRanges,
  };
}

function explainHeader({ kind }: Token, labels: number): string {
  if (kind === "=") return 'A block takes no "=" before its "{", and an argument\'s name is a single word.';
  if (kind === ":") return 'An argument takes "=" and not ":".';
  if (labels > 0) return 'Expected the block\'s "{" on this line. If this is an argument, put "=" after its name.';
  return 'After a name comes "=" and a value, or a block\'s "{" on the same line.';
}

function readOneLine(cursor: Cursor): Items {
  const items: Items = { attributes: new Map(), blocks: [] };
  const summary = "Invalid one-line block";
  const detail =
    'A block on one line holds a single "name = value" and then "}". For more, start a new line after "{".';
  const name = cursor.expect("name", summary, detail);
  cursor.expect("=", summary, detail);
  readAttribute(cursor, name, items);
  if (cursor.peek().kind !== "}") cursor.fail(summary, detail);
  return items;
}
