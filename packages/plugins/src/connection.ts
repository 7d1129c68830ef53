import type { Channel } from "./channel.js";
import type { Protocol } from "./wire/methods.js";

export interface Link {
  readonly channel: Channel;
  readonly protocol: Protocol;
}

/** The way to one provider, whether Yuba started it or found it running. */
export interface Connection {
  /** Rejects with a `DiagnosticError` if the provider does not start. */
  link(): Promise<Link>;
  /** Whether `link` would answer at once. */
  readonly linked: boolean;
  /** After a broken call: how the provider ended, if it has. */
  exitReport(): Promise<string | undefined>;
  /** With `gently`, the provider is given a moment to tidy up. */
  close(options: { gently: boolean }): Promise<void>;
}
