import { createReadStream, readdirSync, realpathSync, statSync } from "node:fs";
import { join } from "node:path";
import type { Duplex } from "node:stream";

/** The sending side of the scp protocol, which machines without SFTP speak too. Each step is answered with a zero byte or a complaint. */
export class ScpSender {
  readonly #channel: Duplex;
  #answers = "";
  #closed = false;
  #wake = (): void => {};

  constructor(channel: Duplex) {
    this.#channel = channel;
    channel.on("data", (chunk: Buffer) => {
      this.#answers += chunk.toString();
      this.#wake();
    });
    channel.on("drain", () => this.#wake());
    channel.on("close", () => {
      this.#closed = true;
      this.#wake();
    });
  }

  async ready(): Promise<void> {
    await this.#until(() => this.#answers.startsWith("\0") || this.#answers.includes("\n"));
    if (!this.#answers.startsWith("\0"))
      throw new Error(this.#answers.slice(this.#answers < " " ? 1 : 0).split("\n")[0]);
    this.#answers = this.#answers.slice(1);
  }

  /** `source` is the content, or the path of a file. */
  async file(name: string, source: Buffer | string, mode: string): Promise<void> {
    const size = typeof source === "string" ? statSync(source).size : source.length;
    await this.#announce(`C${mode} ${size}`, name);
    let sent = 0;
    for await (const chunk of typeof source !== "string"
      ? [source]
      : size > 0
        ? createReadStream(source, { end: size - 1 })
        : []) {
      sent += (chunk as Buffer).length;
      this.#channel.write(chunk);
      await this.#until(() => !this.#channel.writableNeedDrain);
    }
    if (sent !== size) throw new Error(`${name} changed while it was being read`);
    this.#channel.write("\0");
    await this.ready();
  }

  /** A file or a whole folder. Links are followed. */
  async entry(name: string, path: string, above: readonly string[] = []): Promise<void> {
    const status = statSync(path);
    if (status.isFile()) return this.file(name, path, "0644");
    if (!status.isDirectory()) throw new Error(`${path} is neither a file nor a folder`);
    const real = realpathSync(path);
    if (above.includes(real)) throw new Error(`${path} links to a folder that holds it`);
    await this.#announce("D0755 0", name);
    for (const child of readdirSync(path)) await this.entry(child, join(path, child), [...above, real]);
    this.#channel.write("E\n");
    await this.ready();
  }

  #announce(header: string, name: string): Promise<void> {
    if (name.includes("\n")) throw new Error("scp cannot send a file with a line break in its name");
    this.#channel.write(`${header} ${name}\n`);
    return this.ready();
  }

  async #until(condition: () => boolean): Promise<void> {
    while (!condition()) {
      if (this.#closed) throw new Error("scp ended early");
      await new Promise<void>((wake) => (this.#wake = wake));
    }
  }
}
