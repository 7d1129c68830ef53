import type { InputStream } from "../io.js";

const NEWLINE = 10;

/** Reads standard input only as far as it is asked to, and keeps the rest for the next question. */
export class LineReader {
  readonly #stream: InputStream;
  #held: Buffer[] = [];
  #ended = false;
  #wake: (() => void) | undefined;

  constructor(stream: InputStream) {
    this.#stream = stream;
    const end = (): void => {
      this.#ended = true;
      this.#wake?.();
    };
    stream.pause().on("end", end).on("error", end).on("data", this.#take);
  }

  readonly #take = (chunk: Buffer | string): void => {
    this.#held.push(Buffer.from(chunk));
    this.#wake?.();
  };

  async #until(enough: () => boolean, signal?: AbortSignal): Promise<void> {
    const wake = (): void => this.#wake?.();
    signal?.addEventListener("abort", wake);
    while (!enough() && !this.#ended && !signal?.aborted) {
      await new Promise<void>((resolve) => {
        this.#wake = resolve;
        this.#stream.resume();
      });
    }
    signal?.removeEventListener("abort", wake);
    this.#stream.pause();
  }

  /** The next line without its ending; nothing at the end of the input, or once `signal` is aborted. */
  async line(signal?: AbortSignal): Promise<string | undefined> {
    await this.#until(() => this.#held.some((chunk) => chunk.includes(NEWLINE)), signal);
    const held = this.#held.length === 1 ? this.#held[0]! : Buffer.concat(this.#held);
    if (held.length === 0 || signal?.aborted) return undefined;
    const end = held.indexOf(NEWLINE) + 1 || held.length;
    this.#held = [held.subarray(end)];
    return held.toString("utf8", 0, end).replace(/\r?\n$/, "");
  }

  /** As `line`, but a terminal does not show what is typed. */
  async secretLine(signal?: AbortSignal): Promise<string | undefined> {
    if (!this.#stream.isTTY) return this.line(signal);
    const { createInterface } = await import("node:readline");
    this.#stream.off("data", this.#take);
    const editor = createInterface({ input: this.#stream, terminal: true, signal });
    const answer = await new Promise<string | undefined>((resolve) =>
      editor.once("line", resolve).once("close", () => resolve(undefined)),
    );
    editor.close();
    this.#stream.on("data", this.#take);
    return answer;
  }

  async rest(): Promise<Uint8Array> {
    await this.#until(() => false);
    return Buffer.concat(this.#held.splice(0));
  }

  close(): void {
    this.#stream.off("data", this.#take).pause();
  }
}
