const KEPT_BYTES = 128 * 1024;
const [SHOWN_LINES, SHOWN_COLUMNS] = [30, 500];

/** Log lines below the level of errors may hold secrets, and seldom explain a crash. */
const ROUTINE_LOG_LINE = /^\{.*"@level":"(trace|debug|info|warn)"|^.{0,40}\[(TRACE|DEBUG|INFO|WARN)\]/;

export function printable(text: string): string {
  return text.slice(0, SHOWN_COLUMNS).replace(/[^\P{Cc}\t]/gu, "?");
}

/** What a provider prints. It is always drained, or the provider would block, and its end is kept for a crash. */
export class ProviderOutput {
  readonly #log: ((line: string) => void) | undefined;
  readonly #chunks: Uint8Array[] = [];
  #length = 0;

  constructor(log: ((line: string) => void) | undefined) {
    this.#log = log;
  }

  /** A listener for one stream. */
  sink(): (chunk: Uint8Array) => void {
    const decoder = this.#log && new TextDecoder();
    let unfinished = "";
    return (chunk) => {
      this.#chunks.push(chunk);
      this.#length += chunk.length;
      while (this.#length - this.#chunks[0]!.length >= KEPT_BYTES) this.#length -= this.#chunks.shift()!.length;
      if (!decoder) return;
      const lines = decoder.decode(chunk, { stream: true }).split("\n");
      lines[0] = unfinished + lines[0];
      unfinished = lines.pop()!;
      for (const line of lines) this.#log?.(line);
    };
  }

  /** The last lines, or the first of a Go panic, whose stack traces would push its cause out of sight. */
  tail(): string {
    const all = Buffer.concat(this.#chunks).toString().split(/\r?\n/);
    // Once the start has been dropped, the first line may be the rest of a log line.
    const lines = all
      .slice(this.#length >= KEPT_BYTES ? 1 : 0)
      .filter((line) => line.trim() && !ROUTINE_LOG_LINE.test(line));
    const panic = lines.findIndex((line) => /^(panic|fatal error): /.test(line));
    const shown = panic >= 0 ? lines.slice(panic, panic + SHOWN_LINES) : lines.slice(-SHOWN_LINES);
    return shown.map((line) => `  ${printable(line)}`).join("\n");
  }
}
