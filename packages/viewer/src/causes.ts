import { formatAddress } from "@yuba/addresses";
import type { Cause, Proposal } from "@yuba/engine";
import type { ResourceChange } from "@yuba/plans";
import { printable } from "@yuba/render";
import type { CauseNode } from "./page-data.js";
import { Pool } from "./pool.js";

/** Past this depth a chain links to the next change's own, or a long one would be written out for each of its links. */
const DEEPEST = 12;

/** Collects the chains of `why`, with what they have in common stored once. */
export class Causes {
  readonly pool = new Pool<CauseNode>();
  readonly #proposal: Proposal;
  readonly #texts: Pool<string>;
  readonly #entries: ReadonlyMap<string, number>;

  constructor(proposal: Proposal, texts: Pool<string>, entries: ReadonlyMap<string, number>) {
    this.#proposal = proposal;
    this.#texts = texts;
    this.#entries = entries;
  }

  async of({ address, deposed }: ResourceChange): Promise<number | undefined> {
    const name = formatAddress(address);
    // An instance's deposed objects have a chain each, under its name and their key.
    const chain = (await this.#proposal.why(name)).find((cause) =>
      deposed === undefined ? cause.address === name : cause.address?.slice(name.length).includes(deposed),
    );
    return chain && this.#add(chain, 0);
  }

  #add({ kind, text, address, location, because }: Cause, depth: number): number {
    const entry = kind === "change" && address !== undefined ? this.#entries.get(address) : undefined;
    const cut = depth >= DEEPEST && entry !== undefined && because.length > 0;
    return this.pool.indexOf({
      text: this.#texts.indexOf(printable(text)),
      place: location && this.#texts.indexOf(printable(`${location.filename}:${location.line}`)),
      entry,
      cut: cut || undefined,
      because: cut || because.length === 0 ? undefined : because.map((cause) => this.#add(cause, depth + 1)),
    });
  }
}
