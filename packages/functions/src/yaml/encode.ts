import { formatNumber, isMapping, isSequence, type Value } from "@yuba/values";
import { ESCAPES } from "./scalars.js";

/** A quoted string is folded at the first space past this column. */
const WIDTH = 80;
const LONGEST_SIMPLE_KEY = 128;
const LINE_BREAK = /[\n\r\u0085\u2028\u2029]/;
/** Tabs and characters outside the basic plane count as unprintable too. */
const UNPRINTABLE = /[^\n -~\u00a0-\ud7ff\ue000-\ufefe\uff00-\ufffd]/;
const ESCAPE_LETTERS = new Map(Array.from(ESCAPES, ([letter, character]) => [character, letter]));

/** Block style with every string quoted, laid out byte for byte as OpenTofu does it. */
export function encodeYaml(value: Value): string {
  const writer = new Writer();
  writer.node(value, -2, "top");
  // Without an end marker, a lone unquoted scalar could be taken to go on.
  return writer.finish() + (value.kind === "null" || value.kind === "bool" || value.kind === "number" ? "...\n" : "");
}

function escape(character: string): string {
  const code = character.codePointAt(0)!;
  const [letter, width] = code < 0x100 ? ["x", 2] : code < 0x10000 ? ["u", 4] : ["U", 8];
  return `\\${ESCAPE_LETTERS.get(character) ?? letter + code.toString(16).toUpperCase().padStart(width, "0")}`;
}

class Writer {
  #text = "";
  #column = 0;

  finish(): string {
    return this.#text + (this.#column > 0 ? "\n" : "");
  }

  #put(text: string): void {
    this.#text += text;
    this.#column += text.length;
  }

  #newLine(indent: number): void {
    this.#text += (this.#column > 0 ? "\n" : "") + " ".repeat(indent);
    this.#column = indent;
  }

  /** `indent` is that of the enclosing collection. After a dash, the first entry of a collection shares the line. */
  node(value: Value, indent: number, place: "top" | "after-dash" | "after-key"): void {
    const gap = place === "top" ? "" : " ";
    const startEntry = (index: number, column: number): void =>
      index === 0 && place === "after-dash" ? this.#put(" ") : this.#newLine(column);
    if (isSequence(value) && value.items.length > 0) {
      const column = place === "after-key" ? indent : indent + 2;
      value.items.forEach((item, index) => {
        startEntry(index, column);
        this.#put("-");
        this.node(item, column, "after-dash");
      });
    } else if (isMapping(value) && value.entries.size > 0) {
      [...value.entries].forEach(([key, item], index) => {
        startEntry(index, indent + 2);
        this.#entry(key, item, indent + 2);
      });
    } else if (isSequence(value) || isMapping(value)) {
      this.#put(gap + (isSequence(value) ? "[]" : "{}"));
    } else if (value.kind === "string") {
      this.#put(gap);
      this.#string(value.value, Math.max(indent, 0) + 2);
    } else {
      this.#put(
        gap +
          (value.kind === "number" ? formatNumber(value.value) : value.kind === "bool" ? String(value.value) : "null"),
      );
    }
  }

  #entry(key: string, value: Value, indent: number): void {
    const simple = !LINE_BREAK.test(key) && Buffer.byteLength(key) <= LONGEST_SIMPLE_KEY;
    if (simple) {
      this.#quoted(key, undefined);
    } else {
      this.#put("? ");
      this.#string(key, indent + 2);
      this.#newLine(indent);
    }
    this.#put(":");
    this.node(value, indent, simple ? "after-key" : "after-dash");
  }

  #string(text: string, indent: number): void {
    if (!text.includes("\n") || UNPRINTABLE.test(text) || / (?:[\n\u2028\u2029]|$)/.test(text))
      return this.#quoted(text, indent);
    const kept = /(?:^|[\n\u2028\u2029])[\n\u2028\u2029]$/.test(text);
    const ending = kept ? "+" : LINE_BREAK.test(text.at(-1)!) ? "" : "-";
    this.#put(`|${/^[ \n\u2028\u2029]/.test(text) ? "2" : ""}${ending}\n`);
    this.#put(text.replace(/[^\n\u2028\u2029]+/g, (line) => " ".repeat(indent) + line));
    if (ending !== "-") this.#column = 0;
  }

  /** With no indent to go on at, it stays on one line. */
  #quoted(text: string, indent: number | undefined): void {
    // After a leading byte order mark, OpenTofu escapes every character.
    const special = text.startsWith("\ufeff")
      ? /[^]/gu
      : /[^ !#-[\]-~\u00a0-\u2027\u202a-\ud7ff\ue000-\ufefe\uff00-\ufffd]/gu;
    const words = text.replace(special, escape).split(" ");
    this.#put(`"${words[0]}`);
    for (let i = 1; i < words.length; i++) {
      const [word, last] = [words[i]!, i === words.length - 1];
      const folds = indent !== undefined && this.#column > WIDTH && words[i - 1] !== "" && !(last && word === "");
      if (folds) this.#newLine(indent);
      this.#put(folds ? word || "\\" : ` ${word}`);
    }
    this.#put('"');
  }
}
