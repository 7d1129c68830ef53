// All that the page is told. It is text and indexes, never a value, so a secret has no place to travel in.

export type Kind =
  | "delete"
  | "replace"
  | "forget"
  | "update"
  | "create"
  | "invoke"
  | "read"
  | "import"
  | "move"
  | "output"
  | "drift"
  | "deferred";

/** One row of the list. */
export interface Entry {
  /** The first gives its colour. An import that also updates has two. */
  readonly kinds: readonly [Kind, ...Kind[]];
  readonly address: string;
  readonly module: number;
  /** Indexes of `texts`: lines with the renderer's colour codes. */
  readonly diff: readonly number[];
  /** An index of `causes`. */
  readonly why?: number | undefined;
  /** Its node in `dependencies`. */
  readonly block?: number | undefined;
  /** Its node in `execution`. */
  readonly step?: number | undefined;
}

export interface ModuleNode {
  readonly name: string;
  /** Always an earlier index. The root, at 0, has none. */
  readonly parent?: number;
}

export interface CauseNode {
  /** An index of `texts`, as is `place`. */
  readonly text: number;
  readonly place?: number | undefined;
  readonly because?: readonly number[] | undefined;
  /** The entry that it speaks of. */
  readonly entry?: number | undefined;
  /** The rest of the chain is under that entry. */
  readonly cut?: true | undefined;
}

export interface GraphNode {
  readonly label: string;
  readonly note: string;
  readonly kind?: Kind | undefined;
  /** For an operation. A block's entries name its node instead. */
  readonly entry?: number | undefined;
  /** Always earlier indexes. */
  readonly needs: readonly number[];
}

export interface PageData {
  readonly title: string;
  readonly headline: string;
  readonly timestamp: string;
  /** The instances whose create got no answer. */
  readonly inDoubt: readonly string[];
  readonly notices: readonly string[];
  /** The most dangerous first. */
  readonly entries: readonly Entry[];
  readonly modules: readonly ModuleNode[];
  readonly texts: readonly string[];
  readonly causes: readonly CauseNode[];
  readonly dependencies: readonly GraphNode[];
  readonly execution: readonly GraphNode[];
}
