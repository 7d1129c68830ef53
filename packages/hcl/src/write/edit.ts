import { didYouMean, DiagnosticError, error, type Result, type SourceRange } from "@yuba/diagnostics";
import type { Value } from "@yuba/values";
import type { Block, Body } from "../body/body.js";
import { parse } from "../parse.js";
import { isIdentifier } from "../syntax/identifier.js";
import { scan } from "../syntax/scanner.js";
import { formatValue, quoteString } from "./literals.js";

/** A block's type and labels, then its index from 0 if several blocks share those: `["ingress", 1]`. */
export type BlockSelector =
  readonly [type: string, ...labels: string[]] | readonly [type: string, ...labels: string[], index: number];

/** Leads from the file to a block. An empty path is the file itself. */
export type BlockPath = readonly BlockSelector[];

/** Sets an argument to a value, or to an expression given as source. A new one goes after the last argument. */
export function setAttribute(text: string, path: BlockPath, name: string, value: Value | string): Result<string> {
  return edit(text, (file) => {
    const place = locate(file, path);
    const source = (typeof value === "string" ? value : formatValue(value)).trim();
    const line = `${checkedName(name)} = ${source}`;
    const { attributes, blocks } = parseNative(line, "<new value>");
    const { start, end } = attributes.get(name)!.range;
    if (blocks.length > 0 || end - start < line.length)
      refuse("Invalid value", "The new value must be one expression and nothing else.");
    const existing = place.body.attributes.get(name);
    if (!existing) return insert(place, line, Array.from(place.body.attributes.values()).at(-1)?.range);
    const { range } = existing.expression;
    // A heredoc's closing marker must have its line to itself.
    const breaks =
      scan(source).at(-2)?.kind === "close-heredoc" &&
      !/^\r?(\n|$)/.test(range.file.text.slice(range.end, range.end + 2));
    if (breaks && isOneLine(place)) return rewriteOneLine(place, line);
    return splice(range, adapt(source, indentationAt(existing.range), range) + (breaks ? newlineOf(range) : ""));
  });
}

/** Removes an argument, with any comment after it on its line. One that is absent is no error. */
export function removeAttribute(text: string, path: BlockPath, name: string): Result<string> {
  return edit(text, (file) => remove(file, locate(file, path).body.attributes.get(name)?.range));
}

/** Gives the block at a path this body, given as source. If there is no such block, it is added after its siblings. */
export function setBlock(text: string, path: BlockPath, body = ""): Result<string> {
  return edit(text, (file) => {
    const { parent, selector, block } = locateLast(file, path);
    parseNative(body, "<new body>");
    const braces = body.trim() === "" ? "{}" : `{\n${indentLines(`  ${body.trim()}`, "  ")}\n}`;
    if (block) return splice(block.body.range, adapt(braces, indentationAt(block.range), block.range));
    const [type, ...labels] = namesOf(selector);
    const header = [checkedName(type!), ...labels.map(quoteString)].join(" ");
    const last = [Array.from(parent.body.attributes.values()).at(-1), parent.body.blocks.at(-1)]
      .flatMap((item) => item?.range ?? [])
      .sort((a, b) => b.end - a.end)[0];
    return insert(parent, `${last ? "\n" : ""}${header} ${braces}`, last);
  });
}

/** Removes a block. One that is absent is no error. */
export function removeBlock(text: string, path: BlockPath): Result<string> {
  return edit(text, (file) => remove(file, locateLast(file, path).block?.range));
}

type NativeBody = Extract<Body, { kind: "native" }>;

interface Place {
  readonly body: NativeBody;
  /** Absent for the file itself. */
  readonly block?: Block;
}

/** On any error the text comes back as it was. */
function edit(text: string, change: (file: NativeBody) => string): Result<string> {
  try {
    const edited = change(parseNative(text, "<input>"));
    parseNative(edited, "<edited>");
    return { value: (text.startsWith("\uFEFF") ? "\uFEFF" : "") + edited, diagnostics: [] };
  } catch (thrown) {
    if (thrown instanceof DiagnosticError) return { value: text, diagnostics: thrown.diagnostics };
    throw thrown;
  }
}

function refuse(summary: string, detail: string, subject?: SourceRange): never {
  throw new DiagnosticError(error(summary, detail, subject));
}

function parseNative(text: string, filename: string): NativeBody {
  const { value, diagnostics } = parse(text, filename, { syntax: "native" });
  if (diagnostics.length > 0) throw new DiagnosticError(diagnostics);
  return value as NativeBody;
}

function checkedName(name: string): string {
  return isIdentifier(name)
    ? name
    : refuse(
        "Invalid name",
        `${quoteString(name)} is not a name: use letters, digits, "_" and "-", and start with a letter.`,
      );
}

const namesOf = (parts: readonly (string | number)[]): string[] => parts.filter((part) => typeof part === "string");
const headerOf = (parts: readonly (string | number)[]): string =>
  parts.map((part, i) => (i === 0 ? part : JSON.stringify(part))).join(" ");

function select(body: NativeBody, selector: BlockSelector): Block | undefined {
  const last = selector.at(-1);
  const index = typeof last === "number" ? last : undefined;
  const header = headerOf(namesOf(selector));
  const matches = body.blocks.filter(({ type, labels }) => headerOf([type, ...labels]) === header);
  if (index === undefined && matches.length > 1) {
    refuse(
      "Ambiguous block",
      `There are ${matches.length} blocks ${header}. Add an index to choose one.`,
      matches[1]!.headerRange,
    );
  }
  if (index !== undefined && index !== matches.length && !matches[index])
    refuse("No such block", `There is no block ${headerOf(selector)}.`);
  return matches[index ?? 0];
}

function locate(file: NativeBody, path: BlockPath): Place {
  let place: Place = { body: file };
  for (const selector of path) {
    const block = select(place.body, selector);
    if (!block) {
      const hint = didYouMean(
        headerOf(selector),
        place.body.blocks.map(({ type, labels }) => headerOf([type, ...labels])),
      );
      refuse("No such block", `There is no block ${headerOf(selector)}.${hint}`, place.block?.headerRange);
    }
    place = { body: block.body as NativeBody, block };
  }
  return place;
}

function locateLast(
  file: NativeBody,
  path: BlockPath,
): { parent: Place; selector: BlockSelector; block: Block | undefined } {
  const selector = path.at(-1) ?? refuse("No such block", "The path is empty. It must name a block.");
  const parent = locate(file, path.slice(0, -1));
  return { parent, selector, block: select(parent.body, selector) };
}

function splice({ file, start, end }: SourceRange, replacement: string): string {
  return file.text.slice(0, start) + replacement + file.text.slice(end);
}

/** The line ending next after a range, or else the last before it. */
function newlineOf({ file: { text }, end }: SourceRange): string {
  const next = text.indexOf("\n", end);
  return text[(next < 0 ? text.lastIndexOf("\n") : next) - 1] === "\r" ? "\r\n" : "\n";
}

function indentationAt({ file, start }: SourceRange): string {
  return /^[ \t]*/.exec(file.line(file.lineAt(start)))![0];
}

/** Indents every line but the first, and ends lines alike. Heredocs and comments keep their bytes. */
function indentLines(source: string, indentation: string, newline = "\n"): string {
  const tokens = scan(source, { comments: true });
  return tokens
    .map(({ kind, start, end }, index) => {
      const before = source.slice(tokens[index - 1]?.end ?? 0, start);
      if (kind !== "newline" && !(kind === "comment" && source[end - 1] === "\n"))
        return before + source.slice(start, end);
      const blank = tokens[index + 1]!.kind === "newline";
      return before + source.slice(start, end).replace(/\r?\n$/, newline) + (blank ? "" : indentation);
    })
    .join("");
}

function adapt(source: string, indentation: string, near: SourceRange): string {
  return indentLines(source, indentation, newlineOf(near));
}

/** Where the line of an item that ends at an offset ends, past any comments and before the line ending. */
function endOfLine(text: string, offset: number): number {
  const trailer = /(?:[ \t]|\/\*.*?\*\/)*(?:(?:#|\/\/)[^\n]*?(?=\r?\n|$))?/sy;
  trailer.lastIndex = offset;
  trailer.test(text);
  return trailer.lastIndex;
}

function isOneLine({ block, body: { range } }: Place): boolean {
  return block !== undefined && !/[\r\n]/.test(range.file.text[endOfLine(range.file.text, range.start + 1)] ?? "");
}

function rewriteOneLine({ block, body }: Place, content: string): string {
  return splice(
    body.range,
    adapt(`{\n${indentLines(`  ${content}`, "  ")}\n}`, indentationAt(block!.range), body.range),
  );
}

/** Adds an item on the line after another, or else at the top of a block or the end of a file with no items. */
function insert(place: Place, item: string, after: SourceRange | undefined): string {
  const { body, block } = place;
  const { file, start, end } = body.range;
  if (isOneLine(place))
    return rewriteOneLine(place, [file.text.slice(start + 1, end - 1).trim(), item].filter(Boolean).join("\n"));
  const newline = newlineOf(body.range);
  const first = body.blocks[0]?.range;
  if (!block && !after) {
    const at = first ? 0 : end;
    const lead = at > 0 && !file.text.endsWith("\n") ? newline : "";
    return splice({ file, start: at, end: at }, lead + adapt(item, "", body.range) + newline + (first ? newline : ""));
  }
  const sibling = after ?? first;
  const outer = block ? indentationAt(block.range) : "";
  const indentation = sibling ? indentationAt(sibling) : outer + (outer.includes("\t") ? "\t" : "  ");
  const at = endOfLine(file.text, after?.end ?? start + 1);
  const point = { file, start: at, end: at };
  return splice(point, adapt(`\n${item}`, indentation, point));
}

function remove({ range: { file } }: NativeBody, range: SourceRange | undefined): string {
  if (!range) return file.text;
  const lineStart = file.lineStart(file.lineAt(range.start));
  const end = endOfLine(file.text, range.end);
  const alone = file.text.slice(lineStart, range.start).trim() === "";
  return splice(
    alone ? { file, start: lineStart, end: file.lineStart(file.lineAt(end) + 1) } : { file, start: range.start, end },
    "",
  );
}
