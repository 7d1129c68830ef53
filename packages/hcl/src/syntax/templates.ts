import { didYouMean } from "@yuba/diagnostics";
import { stringValue } from "@yuba/values";
import type { Expression } from "../expression.js";
import { MAX_NESTING, tooDeep, ABANDON, type Cursor } from "./cursor.js";
import { parseLoopHead, readExpression, type LoopHead } from "./expressions.js";
import { decodeLiteral, failUnclosedQuote } from "./strings.js";
import { trimEnd, trimStart, type Token } from "./token.js";

type Sequence = { readonly token: Token } & (
  | { readonly kind: "interpolation" | "if"; readonly expression: Expression }
  | { readonly kind: "for"; readonly head: LoopHead }
  | { readonly kind: "else" | "endif" | "endfor" }
);

interface Text {
  readonly kind: "text";
  text: string;
  readonly token: Token;
}

/** Templates are read flat first, because stripping spaces and indentation pays no heed to nesting. */
type Piece = Text | Sequence;

/** Parses up to the end of the string or heredoc that `open` began, or with none, to the end of the text. */
export function readTemplate(cursor: Cursor, open: Token | undefined): Expression {
  const pieces = readPieces(cursor, open);
  const range = cursor.range(open?.start ?? 0);
  const first = pieces[0];
  if (pieces.length === 1 && first?.kind === "text" && open?.kind === "open-quote") {
    const literal: Expression = { kind: "literal", value: stringValue(first.text), range: cursor.rangeOf(first.token) };
    return { kind: "template", parts: [literal], range };
  }
  if (pieces.length === 1 && first?.kind === "interpolation")
    return { kind: "interpolation", inner: first.expression, range };
  if (open?.kind === "open-heredoc" && cursor.source.text[open.start + 2] === "-") removeIndentation(pieces);
  const builder = new TreeBuilder(cursor, pieces);
  const parts = builder.parts();
  builder.finish();
  return {
    kind: "template",
    parts: parts.length > 0 ? parts : [{ kind: "literal", value: stringValue(""), range }],
    range,
  };
}

function readPieces(cursor: Cursor, open: Token | undefined): Piece[] {
  const quoted = open?.kind === "open-quote";
  const closer = open === undefined ? "end" : quoted ? "close-quote" : "close-heredoc";
  const { text: source } = cursor.source;
  const pieces: Piece[] = [];
  let stripNext = false;
  while (!cursor.accept(closer)) {
    const token = cursor.peek();
    if (token.kind === "text") {
      const text = decodeLiteral(cursor, cursor.take(), quoted);
      pieces.push({ kind: "text", text: stripNext ? trimStart(text) : text, token });
      stripNext = false;
    } else if (token.kind === "${" || token.kind === "%{") {
      const previous = pieces.at(-1);
      if (token.end - token.start === 3 && previous?.kind === "text") previous.text = trimEnd(previous.text);
      pieces.push(readSequence(cursor));
      stripNext = source[cursor.lastEnd - 2] === "~";
    } else if (open && quoted) failUnclosedQuote(cursor, open);
    else if (open && token.kind === "end") {
      const marker = cursor.text(open).trim().replace(/^<<-?/, "");
      const subject = { ...open, end: open.start + cursor.text(open).trim().length };
      cursor.failAt(
        subject,
        "Unclosed heredoc",
        `No line holds "${marker}" and nothing else. Add one where the text ends.`,
      );
    } else cursor.fail("Invalid template", "This cannot be part of a template.");
  }
  return pieces;
}

function readSequence(cursor: Cursor): Piece {
  const open = cursor.take();
  const outer = cursor.setNewlines(false);
  // It grows to cover the whole sequence once that has been read.
  const token = { kind: open.kind, start: open.start, end: open.end };
  const sequence: Sequence =
    open.kind === "${"
      ? { kind: "interpolation", expression: readExpression(cursor), token }
      : readDirective(cursor, token);
  if (!cursor.accept("close-sequence")) {
    const detail = `Expected the "}" that closes "${open.kind}". If it is meant as plain text, as in a shell script, write "${open.kind[0]}${open.kind}".`;
    cursor.close("close-sequence", open, "Unclosed template sequence", detail);
  }
  cursor.newlines = outer;
  token.end = cursor.lastEnd;
  return sequence;
}

function readDirective(cursor: Cursor, token: Token): Sequence {
  if (cursor.acceptKeyword("if")) return { kind: "if", expression: readExpression(cursor), token };
  if (cursor.acceptKeyword("for")) return { kind: "for", head: parseLoopHead(cursor), token };
  for (const kind of ["else", "endif", "endfor"] as const) if (cursor.acceptKeyword(kind)) return { kind, token };
  const hint = didYouMean(cursor.text(cursor.peek()), ["if", "else", "endif", "for", "endfor"]);
  cursor.fail(
    "Misplaced or unknown directive",
    `After "%{" comes if, else, endif, for or endfor. For plain text, write "%%{".${hint}`,
  );
}

/** These make one character with the space before them, and HCL removes whole characters. */
const LEADING_ACCENTS = /^(?:\p{Grapheme_Extend}|\p{Mc}|\p{Emoji_Modifier}|\u200d)+/u;

/** `<<-` takes from each line the indentation of the least indented one. Blank lines are left as they are. */
function removeIndentation(pieces: readonly Piece[]): void {
  const indented: Text[] = [];
  let least = Infinity;
  let startsLine = true;
  for (const piece of pieces) {
    if (piece.kind !== "text") {
      if (startsLine) return;
      continue;
    }
    const endsLine = piece.text.endsWith("\n");
    if (startsLine) {
      const rest = trimStart(piece.text).length;
      if (rest > 0 || !endsLine) {
        least = Math.min(least, piece.text.length - rest);
        indented.push(piece);
      }
    }
    startsLine = endsLine;
  }
  if (least > 0) for (const piece of indented) piece.text = piece.text.slice(least).replace(LEADING_ACCENTS, "");
}

class TreeBuilder {
  private index = 0;

  constructor(
    private readonly cursor: Cursor,
    private readonly pieces: readonly Piece[],
  ) {}

  /** The parts up to the next directive that ends something. */
  parts(): Expression[] {
    const parts: Expression[] = [];
    for (let piece; (piece = this.pieces[this.index]);) {
      if (piece.kind === "else" || piece.kind === "endif" || piece.kind === "endfor") break;
      this.index++;
      if (piece.kind === "text") parts.push(this.literal(piece));
      else if (piece.kind === "interpolation") parts.push(piece.expression);
      else if (piece.kind === "if") parts.push(this.conditional(piece.expression, piece.token));
      else if (piece.kind === "for") parts.push(this.loop(piece.head, piece.token));
    }
    return parts;
  }

  finish(): void {
    const piece = this.pieces[this.index];
    if (piece)
      this.cursor.failAt(
        piece.token,
        "Unexpected template directive",
        `This "${piece.kind}" matches no open directive.`,
      );
  }

  private literal(first: Text): Expression {
    let { text, token: last } = first;
    for (let next = this.pieces[this.index]; next?.kind === "text"; next = this.pieces[++this.index]) {
      text += next.text;
      last = next.token;
    }
    return { kind: "literal", value: stringValue(text), range: this.cursor.range(first.token.start, last.end) };
  }

  private nested(open: Token): Expression {
    const { cursor } = this;
    if (++cursor.depth > MAX_NESTING) {
      cursor.diagnostics.push(tooDeep(cursor.rangeOf(open)));
      throw ABANDON;
    }
    const parts = this.parts();
    cursor.depth--;
    return { kind: "template", parts, range: cursor.range(open.end, this.pieces[this.index]?.token.start ?? open.end) };
  }

  private closing(kind: "endif" | "endfor", open: Token): Token {
    const piece = this.pieces[this.index++];
    if (piece?.kind === kind) return piece.token;
    if (piece) this.cursor.failAt(piece.token, "Unexpected template directive", `Expected "%{ ${kind} }" before this.`);
    this.cursor.failAt(open, "Unclosed template directive", `The template ends before the "%{ ${kind} }" for this.`);
  }

  private conditional(condition: Expression, open: Token): Expression {
    const whenTrue = this.nested(open);
    const next = this.pieces[this.index];
    const whenFalse = this.nested(
      next?.kind === "else" ? this.pieces[this.index++]!.token : { ...open, end: next?.token.start ?? open.end },
    );
    const range = this.cursor.range(open.start, this.closing("endif", open).end);
    return { kind: "conditional", condition, whenTrue, whenFalse, range };
  }

  private loop({ keyName, valueName, collection }: LoopHead, open: Token): Expression {
    const value = this.nested(open);
    const range = this.cursor.range(open.start, this.closing("endfor", open).end);
    const loop: Expression = {
      kind: "for",
      keyName,
      valueName,
      collection,
      key: undefined,
      value,
      condition: undefined,
      group: false,
      range,
    };
    return { kind: "join", loop, range };
  }
}
