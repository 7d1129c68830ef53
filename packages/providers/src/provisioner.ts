import type { Diagnostic } from "@yuba/diagnostics";
import type { Value } from "@yuba/values";
import type { BlockSchema } from "./schema.js";

/** Runs after an object is created or before it is deleted. Values come with no marks. */
export interface Provisioner {
  readonly schema: BlockSchema;
  /** The configuration may hold unknown values. */
  validate(config: Value): readonly Diagnostic[];
  run(request: {
    readonly config: Value;
    /** The `connection` blocks of the resource and the provisioner, merged; null if there are none. */
    readonly connection: Value;
    readonly onOutput: (line: string) => void;
    readonly signal?: AbortSignal;
  }): Promise<readonly Diagnostic[]>;
}

/** The provisioners that a configuration may use, by type, and the `connection` block that they share. */
export interface Provisioners {
  readonly connectionSchema: BlockSchema;
  readonly types: ReadonlyMap<string, Provisioner>;
}
