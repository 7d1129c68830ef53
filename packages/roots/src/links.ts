import { topologicalOrder } from "@yuba/dag";
import { DiagnosticError, error } from "@yuba/diagnostics";
import type { Links } from "@yuba/engine";
import type { Fleet } from "./fleet.js";
import { listOf } from "./report.js";

/** Which root reads which. Most links are known from the configurations, and planning adds the others. */
export class LinkGraph {
  readonly roots: readonly string[];
  readonly #owners = new Map<string, string>();
  /** For each root, the store behind each `terraform_remote_state`, where it is known. */
  readonly #stores = new Map<string, Map<string, string | undefined>>();

  constructor(found: ReadonlyMap<string, Links>) {
    this.roots = [...found.keys()];
    for (const [root, { store, reads }] of found) {
      this.#stores.set(root, new Map());
      for (const read of reads) this.add(root, read.address, read.store);
      const rival = this.ownerOf(store);
      if (rival !== undefined) {
        const detail = `"${rival}" and "${root}" keep their states in the same place, so each would destroy the other's objects. Give each its own, or choose one with -root.`;
        throw new DiagnosticError(error("Two roots share a state", detail));
      }
      if (store !== undefined) this.#owners.set(store, root);
    }
  }

  add(root: string, address: string, store: string | undefined): void {
    const stores = this.#stores.get(root)!;
    stores.set(address, store ?? stores.get(address));
  }

  ownerOf(store: string | undefined): string | undefined {
    return store === undefined ? undefined : this.#owners.get(store);
  }

  storesReadBy(root: string): ReadonlyMap<string, string | undefined> {
    return this.#stores.get(root)!;
  }

  /** A root that reads its own state gets what is stored, as it does alone. */
  linksOf(root: string): Map<string, string> {
    const links = Array.from(
      this.storesReadBy(root),
      ([address, store]) => [address, this.ownerOf(store) ?? root] as const,
    );
    return new Map(links.filter(([, owner]) => owner !== root));
  }

  readonly reads = (root: string): string[] => [...new Set(this.linksOf(root).values())].sort();

  /** Each root after those that it reads. */
  order(): readonly string[] {
    const { order, cycles } = topologicalOrder(this.roots, this.reads);
    if (cycles.length === 0) return order;
    const lines = (cycle: readonly string[]): string[] =>
      cycle
        .toSorted()
        .flatMap((root) =>
          [...this.linksOf(root)]
            .filter(([, owner]) => cycle.includes(owner))
            .map(([address, owner]) => `${root} reads ${owner} (${address})`),
        );
    const remedy = "Remove one of these, or work on a part of them with -root.";
    throw new DiagnosticError(
      cycles.map((cycle) =>
        error("Roots read each other in a circle", `None of them can go first:${listOf(lines(cycle))}${remedy}`),
      ),
    );
  }
}

/** Every root must be readable and set up, since otherwise it cannot be told who reads it. */
export async function findLinks(fleet: Fleet, roots: Iterable<string>): Promise<LinkGraph> {
  const found = new Map<string, Links>();
  for (const root of roots) {
    const outcome = await fleet.engine(root).links();
    if (outcome.ok) found.set(root, outcome.value);
    else fleet.report.add(outcome.diagnostics, root);
  }
  fleet.report.stopIfFailed();
  const graph = new LinkGraph(found);
  graph.order();
  return graph;
}
