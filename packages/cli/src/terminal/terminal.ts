import type { Io, OutputStream } from "../io.js";
import { LineReader } from "./lines.js";

const FLUSH_AT = 1 << 16;
const CODES = { bold: "1", dim: "2", red: "1;31", green: "1;32", yellow: "1;33" } as const;

/** Lines that stay at the foot of the screen while others scroll past above them. */
export interface Footer {
  lines(columns: number, rows: number): readonly string[];
}

/** The standard streams. Writes are gathered and keep their order, and one that fails never stops a run. */
export class Terminal {
  color: boolean;
  readonly #io: Io;
  readonly #broken = new Set<OutputStream>();
  #stream: OutputStream;
  #pending = "";
  #scheduled = false;
  #unwritten = 0;
  #onWritten: (() => void) | undefined;
  #reader: LineReader | undefined;
  #footer: Footer | undefined;
  #footerLines: readonly string[] = [];

  constructor(io: Io) {
    const { env, stdout, stderr } = io;
    this.#io = io;
    this.#stream = stdout;
    const forced = [env.FORCE_COLOR, env.CLICOLOR_FORCE].some((value) => value && value !== "0");
    this.color = !env.NO_COLOR && (forced || this.isScreen);
    for (const stream of [stdout, stderr]) stream.on("error", () => this.#broken.add(stream));
  }

  /** Standard output is a terminal that can move its cursor. */
  get isScreen(): boolean {
    return this.#io.stdout.isTTY === true && this.#io.env.TERM !== "dumb";
  }

  get width(): number {
    return this.#io.stdout.columns || 78;
  }

  get input(): LineReader {
    return (this.#reader ??= new LineReader(this.#io.stdin));
  }

  paint(style: keyof typeof CODES, text: string): string {
    return this.color ? `\x1b[${CODES[style]}m${text}\x1b[0m` : text;
  }

  print(line = ""): void {
    this.write(`${line}\n`);
  }

  printError(line: string): void {
    this.write(`${line}\n`, this.#io.stderr);
  }

  write(text: string, stream = this.#io.stdout): void {
    if (stream !== this.#stream) this.flush();
    this.#stream = stream;
    this.#pending += text;
    if (this.#pending.length >= FLUSH_AT) return this.flush();
    // A footer's owner flushes on its own clock, so that the screen is not redrawn for every line.
    if (this.#scheduled || this.#footer) return;
    this.#scheduled = true;
    setImmediate(() => {
      this.#scheduled = false;
      this.flush();
    });
  }

  /** For a document that need not be UTF-8. */
  writeBytes(bytes: Uint8Array): void {
    this.flush();
    this.#send(this.#io.stdout, bytes);
  }

  setFooter(footer: Footer | undefined): void {
    this.#footer = footer;
    this.flush();
  }

  /** Writes what has been gathered, and draws the footer afresh below it. */
  flush(): void {
    const { stdout } = this.#io;
    const [text, before] = [this.#pending, this.#footerLines];
    this.#pending = "";
    this.#footerLines = this.#footer?.lines(this.width, stdout.rows || 24) ?? [];
    const erase = before.length > 0 ? `\r\x1b[${before.length}A\x1b[J` : "";
    // With wrapping off, a line of wide characters cannot take more rows than are erased later.
    const draw = this.#footerLines.length > 0 ? `\x1b[?7l${this.#footerLines.join("\n")}\n\x1b[?7h` : "";
    if (this.#stream === stdout) return this.#send(stdout, erase + text + draw);
    this.#send(stdout, erase);
    this.#send(this.#stream, text);
    this.#send(stdout, draw);
  }

  #send(stream: OutputStream, text: string | Uint8Array): void {
    if (text.length === 0 || this.#broken.has(stream) || stream.destroyed) return;
    this.#unwritten++;
    const written = (): void => {
      if (--this.#unwritten === 0) this.#onWritten?.();
    };
    try {
      stream.write(text, written);
    } catch {
      this.#broken.add(stream);
      written();
    }
  }

  /** Waits until all is written, or only briefly once `quit` is aborted, since the reader may never take it. */
  async close(quit?: AbortSignal): Promise<void> {
    this.setFooter(undefined);
    this.#reader?.close();
    if (this.#unwritten === 0) return;
    await new Promise<void>((done) => {
      this.#onWritten = done;
      if (quit?.aborted) setTimeout(done, 200);
      else quit?.addEventListener("abort", () => done());
    });
  }
}
