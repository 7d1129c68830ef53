import { error } from "@yuba/diagnostics";
import { MAX_ERRORS, type Cursor } from "./cursor.js";
import type { Token } from "./token.js";

const ESCAPE = /\\(?:u[\da-fA-F]{4}|U[\da-fA-F]{8}|.?)/gsu;
const SIMPLE: Readonly<Record<string, string>> = { "\\n": "\n", "\\r": "\r", "\\t": "\t", '\\"': '"', "\\\\": "\\" };

/** What a text token stands for. Backslashes escape only between quotes. */
export function decodeLiteral(cursor: Cursor, token: Token, quoted: boolean): string {
  const raw = cursor.text(token);
  if (raw === "$${" || raw === "%%{") return raw.slice(1);
  if (!quoted)
    return raw[0] === "\r" ? raw.replace(/([$%])\1\{?/g, (run) => (run.length > 2 ? run.slice(1) : run)) : raw;
  if (!raw.includes("\\")) return raw;
  return raw.replace(ESCAPE, (escape, offset: number) => {
    const decoded = SIMPLE[escape] ?? decodeCodePoint(escape);
    if (decoded !== undefined) return decoded;
    const range = cursor.range(token.start + offset, token.start + offset + escape.length);
    if (cursor.diagnostics.length < MAX_ERRORS)
      cursor.diagnostics.push(error("Invalid escape sequence", explainEscape(escape), range));
    return escape;
  });
}

function decodeCodePoint(escape: string): string | undefined {
  if (escape.length < 6) return undefined;
  const code = parseInt(escape.slice(2), 16);
  return code > 0x10ffff || (code >= 0xd800 && code <= 0xdfff) ? undefined : String.fromCodePoint(code);
}

function explainEscape(escape: string): string {
  if (escape.length >= 6) return "This is not a Unicode character. Write one above U+FFFF as \\U and eight digits.";
  if (escape === "\\$" || escape === "\\%")
    return 'A backslash does not escape this. Write "$${" for "${", and "%%{" for "%{".';
  return 'The escapes are \\n, \\r, \\t, \\", \\uNNNN and \\UNNNNNNNN. For a backslash, as in a Windows path or a regular expression, write two.';
}

export function failUnclosedQuote(cursor: Cursor, open: Token): never {
  const token = { ...open, end: cursor.peek().start };
  const hint = /[\u201c\u201d]/.test(cursor.text(token))
    ? 'It holds a curly quote, which does not end it: use a straight quote (").'
    : "Add the closing quote. For several lines, write \\n or use a heredoc such as <<EOT.";
  cursor.failAt(token, "Unclosed string", `This string does not end on its line. ${hint}`);
}

/** A quoted string where no template is allowed: a block's label, or a traversal's key. */
export function parsePlainString(cursor: Cursor): string {
  const open = cursor.take();
  let text = "";
  while (cursor.peek().kind === "text") text += decodeLiteral(cursor, cursor.take(), true);
  if (cursor.peek().kind === "unclosed-quote") failUnclosedQuote(cursor, open);
  cursor.expect(
    "close-quote",
    "Template not allowed",
    'This string must be literal. Write "$${" for "${", and "%%{" for "%{".',
  );
  return text;
}
