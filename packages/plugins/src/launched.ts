import { DiagnosticError, errorOf } from "@yuba/diagnostics";
import { Channel, prepareToConnect } from "./channel.js";
import type { Connection, Link } from "./connection.js";
import type { Endpoint } from "./process/handshake.js";
import { ProviderOutput } from "./process/output.js";
import { within } from "./process/idle-time.js";
import { PluginProcess, type Launch } from "./process/plugin-process.js";
import type { Certificate } from "./wire/certificate.js";
import { SHUTDOWN_PATH } from "./wire/methods.js";

const [SHUTDOWN_MS, EXIT_AFTER_DISCONNECTION_MS] = [2000, 1000];

/** A connection to a process of our own, which starts at once. */
export class LaunchedConnection implements Connection {
  readonly #process: PluginProcess;
  readonly #output: ProviderOutput;
  readonly #linking: Promise<Link>;
  readonly #preload: NodeJS.Immediate;
  #link: Link | undefined;
  #closing: Promise<void> | undefined;

  constructor(name: string, launch: Launch, certificate: Certificate, log: ((line: string) => void) | undefined) {
    this.#output = new ProviderOutput(log);
    this.#process = new PluginProcess(launch, this.#output);
    // Meanwhile this process, and any others started in the same turn, get ready.
    this.#preload = setImmediate(prepareToConnect, certificate);
    this.#linking = Promise.race([this.#process.endpoint, this.#process.ended]).then(async (outcome) => {
      const link = typeof outcome === "string" || this.#closing ? undefined : this.#connect(outcome, certificate);
      if (link) return link;
      const detail = `The provider ${name} did not start: ${await this.#describeExit()}`;
      throw new DiagnosticError(errorOf("provider-failed", "Provider failed to start", detail));
    });
    // A provider that is never called may fail unnoticed.
    this.#linking.catch(() => {});
  }

  get linked(): boolean {
    return this.#link !== undefined;
  }

  link(): Promise<Link> {
    return this.#linking;
  }

  async exitReport(): Promise<string | undefined> {
    return (await within(EXIT_AFTER_DISCONNECTION_MS, this.#process.ended)) ? this.#describeExit() : undefined;
  }

  close({ gently }: { gently: boolean }): Promise<void> {
    return (this.#closing ??= this.#close(gently));
  }

  #connect(endpoint: Endpoint, certificate: Certificate): Link | undefined {
    try {
      const channel = new Channel(endpoint, certificate);
      channel.whenTried(() => this.#process.started());
      channel.drainOutput(this.#output.sink());
      return (this.#link = { channel, protocol: endpoint.protocol });
    } catch (cause) {
      this.#process.kill(`its address or certificate is of no use (${(cause as Error).message})`);
      return undefined;
    }
  }

  async #describeExit(): Promise<string> {
    const [reason, tail] = [await this.#process.ended, this.#output.tail()];
    return tail ? `${reason}. The end of its output:\n\n${tail}` : `${reason}.`;
  }

  async #close(gently: boolean): Promise<void> {
    clearImmediate(this.#preload);
    const channel = this.#link?.channel;
    if (channel && gently) {
      // It may well be gone before it answers.
      const refused = channel.call(SHUTDOWN_PATH, Buffer.alloc(0)).catch(() => {});
      await within(
        SHUTDOWN_MS,
        refused.then(() => this.#process.ended),
      );
    }
    this.#process.kill("it was closed");
    channel?.close();
    await this.#process.ended;
  }
}
