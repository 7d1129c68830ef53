import { fail } from "../define.js";

/** A place in YAML text whose lines all end in a line feed. */
export class Cursor {
  readonly text: string;
  at = 0;
  lineStart = 0;
  /** A key or a dash may start here: nothing but indentation and other dashes comes before it on its line. */
  fresh = true;

  constructor(text: string) {
    this.text = text;
  }

  get column(): number {
    return this.at - this.lineStart;
  }

  /** Empty at the end of the text. */
  get next(): string {
    return this.text.charAt(this.at);
  }

  /** The message quotes nothing of the document, which may be a secret. */
  refuse(problem: string): never {
    const lines = this.text.slice(0, this.at).split("\n");
    return fail(`the YAML is invalid at line ${lines.length}, column ${lines.at(-1)!.length + 1}: ${problem}`);
  }

  /** Moves past a match of a sticky pattern, which must not cross a line. */
  take(pattern: RegExp): string | undefined {
    pattern.lastIndex = this.at;
    if (!pattern.test(this.text)) return undefined;
    return this.text.slice(this.at, (this.at = pattern.lastIndex));
  }

  takeLineBreak(): boolean {
    if (this.next !== "\n") return false;
    this.lineStart = ++this.at;
    return true;
  }

  /** Whether this text comes next, with white space or the end after it. */
  sees(indicator: string): boolean {
    return this.text.startsWith(indicator, this.at) && " \t\n".includes(this.text.charAt(this.at + indicator.length));
  }

  seesDocumentMarker(): boolean {
    return this.column === 0 && (this.sees("---") || this.sees("..."));
  }

  /** Moves past white space and comments. In a block, a tab is not indentation. */
  skip(inFlow: boolean): void {
    for (;;) {
      while (this.next === " " || (this.next === "\t" && (inFlow || !this.fresh))) this.at++;
      if (this.next === "#") this.take(/[^\n]*/y);
      if (!this.takeLineBreak()) return;
      this.fresh = true;
    }
  }
}
