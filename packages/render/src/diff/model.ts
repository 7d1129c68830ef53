import type { Item } from "./item.js";

export type Edit = "keep" | "create" | "update" | "delete";

/** What happens at one place in a value, in the shape in which it is printed. */
export type Diff = { readonly edit: Edit; readonly forces: boolean } &
  /** `ofStrings`: its type says so, which changes how the removal of a null is printed. */
  (
    | { readonly kind: "primitive"; readonly before: Item; readonly after: Item; readonly ofStrings?: boolean }
    /** `nested` ones are a schema's nested attributes, which are printed a little more like blocks. */
    | { readonly kind: "list" | "set"; readonly nested: boolean; readonly elements: readonly Diff[] }
    | { readonly kind: "map" | "object"; readonly nested: boolean; readonly members: ReadonlyMap<string, Diff> }
    | { readonly kind: "block"; readonly attributes: ReadonlyMap<string, Diff>; readonly blocks: readonly BlockGroup[] }
    | {
        readonly kind: "sensitive";
        readonly isBlock: boolean;
        readonly inner: Diff;
        readonly wasSensitive: boolean;
        readonly isSensitive: boolean;
      }
    | { readonly kind: "unknown"; readonly before: Diff | undefined }
    | { readonly kind: "retyped"; readonly before: Diff; readonly after: Diff }
    | { readonly kind: "write-only" }
  );

export type DiffOf<Kind extends Diff["kind"]> = Diff & { readonly kind: Kind };

/** The nested blocks of one type. */
export interface BlockGroup {
  readonly type: string;
  readonly edit: Edit;
  readonly forces: boolean;
  readonly blocks: readonly { readonly label?: string; readonly diff: Diff }[];
}
