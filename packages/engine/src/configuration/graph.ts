import { topologicalOrder } from "@yuba/dag";
import { analyze, type Declaration } from "@yuba/evaluator";
import { createProvisioners } from "@yuba/provisioners";
import type { Context } from "../request/context.js";
import { loadWorking } from "./load.js";
import type { Report } from "../request/outcome.js";
import { findProviders } from "../providers/find.js";
import { loadSchemas, withPool } from "./prepare.js";

/** One declaration. A module's call is two: "module-call" comes before all that is in it, and "module" after. */
export interface GraphNode {
  readonly kind:
    | "variable"
    | "validation"
    | "local"
    | "output"
    | "resource"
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
  expansion: "module-call",
  whole: "module",
  provider: "provider",
  check: "check",
  import: "import",
};

export async function referenceGraph(context: Context, report: Report): Promise<ReferenceGraph> {
  const { configuration } = await loadWorking(context, report);
  const available = await findProviders(context, report, configuration, undefined);
  const schemas = await withPool(available, (pool) => loadSchemas(available, pool));
  const {
    value: { declarations },
    diagnostics,
  } = analyze(configuration, {
    schemas,
    provisioners: createProvisioners({ env: context.env, cwd: context.directory }),
  });
  report.add(diagnostics);
  const nodes = new Map(
    declarations.map((one) => [one, { kind: KINDS[one.kind], address: one.address, needs: [] as GraphNode[] }]),
  );
  for (const [{ needs }, node] of nodes) node.needs = [...new Set(needs)].map((needed) => nodes.get(needed)!);
  return {
    nodes: [...nodes.values()],
    cycles: topologicalOrder<GraphNode>(nodes.values(), ({ needs }) => needs).cycles,
  };
}
