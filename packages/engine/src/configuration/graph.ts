import type { ProviderSource } from "@yuba/addresses";
import type { Configuration } from "@yuba/config";
import { topologicalOrder } from "@yuba/dag";
import type { Result } from "@yuba/diagnostics";
import { analyze, type Blueprint, type Declaration } from "@yuba/evaluator";
import type { ProviderSchema } from "@yuba/providers";
import { createProvisioners } from "@yuba/provisioners";

/** One declaration. A module's call is two: "module-call" comes before all that is in it, and "module" after. */
export interface GraphNode {
  readonly kind:
    | "variable"
    | "validation"
    | "local"
    | "output"
    | "resource"
    | "action"
    | "list"
    | "module-call"
    | "module"
    | "provider"
    | "check"
    | "import";
  /** With no keys: `module.network.aws_vpc.main`. */
  readonly address: string;
  readonly needs: readonly GraphNode[];
}

/** What refers to what in a configuration. */
export interface ReferenceGraph {
  /** Each after those that it needs, unless they are in a cycle. */
  readonly nodes: readonly GraphNode[];
  readonly cycles: readonly (readonly GraphNode[])[];
}

const KINDS: Readonly<Record<Declaration["kind"], GraphNode["kind"]>> = {
  input: "variable",
  validation: "validation",
  local: "local",
  output: "output",
  resource: "resource",
  action: "action",
  list: "list",
  expansion: "module-call",
  whole: "module",
  provider: "provider",
  check: "check",
  import: "import",
};

/** Analyses a configuration that is only to be looked at, so its provisioners serve for their schemas alone. */
export function outline(
  configuration: Configuration,
  schemas: ReadonlyMap<ProviderSource, ProviderSchema>,
): Result<Blueprint> {
  return analyze(configuration, { schemas, provisioners: createProvisioners({ env: {}, cwd: "." }) });
}

export function graphOf({ declarations }: Blueprint): ReferenceGraph {
  const nodes = new Map(
    declarations.map((one) => [one, { kind: KINDS[one.kind], address: one.address, needs: [] as GraphNode[] }]),
  );
  for (const [{ needs }, node] of nodes) node.needs = [...new Set(needs)].map((needed) => nodes.get(needed)!);
  return {
    nodes: [...nodes.values()],
    cycles: topologicalOrder<GraphNode>(nodes.values(), ({ needs }) => needs).cycles,
  };
}
