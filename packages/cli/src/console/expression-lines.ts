const CLOSERS: Readonly<Record<string, string>> = { "(": ")", "[": "]", "{": "}" };

/** Whether a bracket is still open, leaving out what is in strings and comments. */
function isOpen(text: string): boolean {
  const open: string[] = [];
  for (const [token] of text.matchAll(/\\.|\$\$\{|%%\{|[$%]\{|#|\/\/|[()[\]{}"\n]/g)) {
    const inside = open.at(-1);
    if (inside === "\n" || inside === '"') {
      if (token === inside || token === "\n") open.pop();
      else if (inside === '"' && /^[$%]\{$/.test(token)) open.push("}");
    } else if (token === '"') open.push(token);
    else if (token === "#" || token === "//") open.push("\n");
    else if (CLOSERS[token.at(-1)!]) open.push(CLOSERS[token.at(-1)!]!);
    else if (/^[)\]}]$/.test(token) && open.pop() !== token) return false;
  }
  return open.length > 0 && open[0] !== '"';
}

/** Gathers lines until they make one expression: its brackets are closed, and no backslash asks for more. */
export class ExpressionLines {
  #lines: string[] = [];

  get pending(): boolean {
    return this.#lines.length > 0;
  }

  add(line: string): string | undefined {
    const continued = /(?<!\\)\\$/.test(line);
    this.#lines.push(continued ? line.slice(0, -1) : line);
    return continued || isOpen(`${this.#lines.join("\n")}\n`) ? undefined : this.take();
  }

  take(): string {
    return this.#lines.splice(0).join("\n").trim();
  }
}
