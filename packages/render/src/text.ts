import { PHRASES } from "@yuba/diagnostics";

const CODES = { bold: 1, underline: 4, red: 31, green: 32, yellow: 33, cyan: 36, gray: 90 };

export type Style = keyof typeof CODES;
export type Palette = Readonly<Record<Style, (text: string) => string>>;

function paletteOf(paint: (code: number, text: string) => string): Palette {
  const styles = Object.entries(CODES).map(([style, code]) => [style, (text: string) => paint(code, text)]);
  return Object.fromEntries(styles) as Palette;
}

const PLAIN = paletteOf((_, text) => text);
const COLORED = paletteOf((code, text) => `\x1b[${code}m${text}\x1b[0m`);

export function palette(color: boolean): Palette {
  return color ? COLORED : PLAIN;
}

/** Control characters but tab and line ends, and those that turn the direction of text. */
const UNSAFE = /(?![\t\n]|\r\n)[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu;

/** Users' text with whatever a terminal would obey, rather than show, spelled as an escape. */
export function printable(text: string): string {
  return text.replace(UNSAFE, (character) => {
    const code = character.charCodeAt(0);
    return code < 0x80 ? `\\x${code.toString(16).padStart(2, "0")}` : `\\u${code.toString(16).padStart(4, "0")}`;
  });
}

/** Breaks lines at spaces, to leave the last column free. An indented line is taken to be laid out already. */
export function wrapText(text: string, width: number): string {
  if (width <= 1) return text;
  return text
    .split("\n")
    .map((line) => (line.length < width || line.startsWith(" ") ? line : wrapLine(line, width - 1)))
    .join("\n");
}

/** A phrase that other programs look for stays on one line, as a word does. */
const WORD = new RegExp(` *((?:${Object.values(PHRASES).join("|").replace(/[.?]/g, "\\$&")})[^ ]*|[^ ]+|$)`, "g");

function wrapLine(line: string, room: number): string {
  const lines: string[] = [];
  let current = "";
  for (const [spaced, word = ""] of line.matchAll(WORD)) {
    if (word === "") break;
    if (current === "" || current.length + spaced.length <= room) current += spaced;
    else {
      lines.push(current);
      current = word;
    }
  }
  return [...lines, current].join("\n");
}

export function plural(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

export function byteLength(text: string): number {
  return /^[ -~]*$/.test(text) ? text.length : new TextEncoder().encode(text).length;
}

/** Pads each name to the longest. Like OpenTofu, it measures the longest in bytes and the others in characters. */
export function aligner(names: Iterable<string>): (name: string) => string {
  let width = 0;
  for (const name of names) width = Math.max(width, byteLength(name));
  return (name) => name.padEnd(width + (name.match(/[\ud800-\udbff]/g)?.length ?? 0));
}
