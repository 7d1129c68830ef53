import { transitiveReduction } from "@yuba/dag";
import type { GraphNode, ReferenceGraph } from "@yuba/engine";
import { describeOperation, inputsOf, type ExecutionGraph, type OperationKind } from "@yuba/execgraph";
import { engineFor } from "../engine.js";
import { readNamed } from "../files.js";
import type { Invocation } from "../invocation.js";

/** Tools that read OpenTofu's graphs go by these endings and shapes. */
const STYLES: Readonly<Record<GraphNode["kind"], readonly [ending: string, shape?: string]>> = {
  resource: [" (expand)", "box"],
  action: [" (expand)", "box"],
  list: [" (expand)", "box"],
  provider: ["", "diamond"],
  variable: ["", "note"],
  validation: [" (validation)"],
  local: [" (expand)"],
  output: [" (expand)"],
  "module-call": [" (expand)"],
  module: [" (close)"],
  check: [" (expand)"],
  import: [" (import)"],
};

const SHAPES: Readonly<Partial<Record<OperationKind, string>>> = {
  create: "box",
  update: "box",
  delete: "box",
  forget: "box",
  read: "box",
  invoke: "box",
  openProvider: "diamond",
  closeProvider: "diamond",
};

export const quote = (text: string): string => `"${text.replace(/["\\]/g, "\\$&")}"`;

export function dot(nodes: readonly string[], edges: readonly string[]): string {
  const body = [...nodes, ...edges].map((line) => `\t\t${line}\n`).join("");
  return `digraph {\n\tcompound = "true"\n\tnewrank = "true"\n\tsubgraph "root" {\n${body}\t}\n}`;
}

/** An arrow leads to what must come first, so a destroy turns round all but those to providers. */
function referencesDot({ nodes, cycles }: ReferenceGraph, destroying: boolean): string {
  const name = ({ kind, address }: GraphNode): string => quote(`[root] ${address}${STYLES[kind][0]}`);
  const cycleOf = new Map(cycles.flatMap((members) => members.map((member) => [member, members] as const)));
  const direct = (node: GraphNode): readonly GraphNode[] => node.needs;
  const needs = cycles.length > 0 ? direct : transitiveReduction(direct);
  const labels = nodes.map(
    (node) => `${name(node)} [label = ${quote(node.address)}, shape = "${STYLES[node.kind][1] ?? "ellipse"}"]`,
  );
  const edges = nodes.flatMap((node) =>
    needs(node).map((needed) => {
      const ends = destroying && needed.kind !== "provider" ? [needed, node] : [node, needed];
      const cyclic = cycleOf.has(node) && cycleOf.get(node) === cycleOf.get(needed);
      return ends.map(name).join(" -> ") + (cyclic ? ' [color = "red", penwidth = "2.0"]' : "");
    }),
  );
  return dot(labels.sort(), edges.sort());
}

function operationsDot(graph: ExecutionGraph): string {
  const { operations } = graph;
  const labels = operations.map(
    ({ kind }, index) =>
      `"${index}" [label = ${quote(describeOperation(graph, index).trim())}, shape = "${SHAPES[kind] ?? "ellipse"}"]`,
  );
  return dot(
    labels,
    operations.flatMap((operation, index) =>
      [...new Set(inputsOf(operation))].map((input) => `"${index}" -> "${input}"`),
    ),
  );
}

export async function graph(cli: Invocation): Promise<void> {
  const { flags, terminal } = cli;
  const [saved, type = saved ? "apply" : "plan"] = [flags.text("plan"), flags.text("type")];
  const engine = engineFor(cli);
  const proposal =
    saved === undefined ? undefined : cli.need(await engine.loadPlan(readNamed(cli, saved, "plan"), saved));
  if (type === "apply") return terminal.print(operationsDot(proposal?.plan.graph ?? { operations: [] }));
  const outcome = await engine.graph();
  const drawable = flags.bool("draw-cycles") && outcome.value !== undefined && outcome.value.cycles.length > 0;
  if (drawable) cli.view.diagnostics(outcome.diagnostics.map((one) => ({ ...one, severity: "warning" })));
  terminal.print(referencesDot(drawable ? outcome.value! : cli.need(outcome), type === "plan-destroy"));
}
