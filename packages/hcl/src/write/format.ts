import type { Result, SourceRange } from "@yuba/diagnostics";
import type { Block, Body } from "../body/body.js";
import { parse } from "../parse.js";
import { scan } from "../syntax/scanner.js";
import { nestingChange, type TokenKind } from "../syntax/token.js";
import { endsLine, layOut, wordsOf } from "./layout.js";
import { quoteString } from "./literals.js";
import type { Word } from "./spacing.js";

/** Formats native syntax as `tofu fmt` does. Text with a syntax error comes back as it is. */
export function format(text: string, filename = "<input>"): Result<string> {
  const { value: body, diagnostics } = parse(text, filename, { syntax: "native" });
  if (diagnostics.length > 0) return { value: text, diagnostics };
  const source = body.range.file.text;
  const rewrites = new Map<number, Rewrite>();
  collectRewrites(body, undefined, rewrites);
  const tokens = scan(source, { comments: true });
  const words = wordsOf(source, tokens);
  const output: Word[] = [];
  for (let index = 0; index < words.length;) {
    const rewrite = rewrites.get(tokens[index]!.start);
    if (!rewrite) {
      output.push(words[index++]!);
      continue;
    }
    const first = index;
    while (tokens[index]!.start < rewrite.end) index++;
    for (const word of rewrite.apply(words.slice(first, index))) output.push(word);
  }
  // `tofu fmt` keeps the blanks that end a file, as spaces.
  const blanks = " ".repeat(source.length - (tokens.at(-2)?.end ?? 0));
  return { value: layOut(output) + blanks, diagnostics };
}

/** Replaces the words of one range, which is found by its start. */
interface Rewrite {
  readonly end: number;
  apply(words: readonly Word[]): readonly Word[];
}

function collectRewrites(
  body: Body,
  topLevelOwner: Block | undefined,
  rewrites: Map<number, Rewrite>,
  top = true,
): void {
  if (body.kind !== "native") return;
  const add = ({ start, end }: SourceRange, apply: Rewrite["apply"]): unknown => rewrites.set(start, { end, apply });
  for (const { name, expression } of body.attributes.values()) {
    if (name === "type" && topLevelOwner?.type === "variable") add(expression.range, modernType);
    else if (expression.kind === "interpolation") add(expression.range, unwrapInterpolation);
  }
  for (const block of body.blocks) {
    add(block.headerRange, ([type]) => [
      type!,
      ...block.labels.flatMap((label) => quoted(quoteString(label).slice(1, -1))),
    ]);
    collectRewrites(block.body, top ? block : undefined, rewrites, false);
  }
}

const word = (kind: TokenKind, text: string = kind): Word => ({ kind, text });
const quoted = (text: string): Word[] => [word("open-quote", '"'), word("text", text), word("close-quote", '"')];
const call = (name: string, argument: string): Word[] => [
  word("name", name),
  word("("),
  word("name", argument),
  word(")"),
];

/** Spells out the types of Terraform 0.11: `"string"`, `"list"`, and `list` with no element type. */
function modernType(words: readonly Word[]): readonly Word[] {
  const text = words.length <= 3 ? words.map((each) => each.text).join("") : "";
  if (text === "list" || text === "map" || text === "set") return call(text, "any");
  if (text === '"list"' || text === '"map"') return call(text.slice(1, -1), "string");
  return text === '"string"' ? [word("name", "string")] : words;
}

/** `"${a}"` becomes `a`, in parentheses if it spans lines. */
function unwrapInterpolation(words: readonly Word[]): readonly Word[] {
  const all = words.slice(2, -2);
  const inside = all.slice(
    all.findIndex(({ kind }) => kind !== "newline"),
    all.findLastIndex(({ kind }) => kind !== "newline") + 1,
  );
  if (words[0]!.kind !== "open-quote" || inside.at(-1)!.kind === "close-heredoc") return words;
  let [quotes, depth] = [0, 0];
  let breaksOutsideBrackets = false;
  for (const each of inside) {
    if (each.kind === "open-quote") quotes++;
    else if (each.kind === "close-quote") quotes--;
    else if (each.kind === "close-sequence" && quotes === 0) return words;
    depth += nestingChange(each.kind);
    breaksOutsideBrackets ||= depth === 0 && endsLine(each);
  }
  const enclosed = inside[0]!.kind === "(" && inside.at(-1)!.kind === ")";
  const wrap = breaksOutsideBrackets || (!enclosed && inside.some(({ kind }) => kind === "newline"));
  return wrap ? [word("("), ...inside, word(")")] : inside;
}
