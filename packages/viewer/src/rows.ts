// What the page lists. Every diff comes from @yuba/render, which alone decides what a reader may see of a value.
import {
  formatAddress,
  formatCallName,
  formatDeclaration,
  formatModule,
  formatModulePath,
  inModule,
  modulePath,
  type ModuleAddress,
} from "@yuba/addresses";
import {
  hasMoved,
  invocationName,
  reportedDrift,
  schemaKey,
  type Action,
  type Plan,
  type ResourceChange,
} from "@yuba/plans";
import { printable, renderChange, renderInvocation, renderPlan } from "@yuba/render";
import type { Kind } from "./page-data.js";

export interface Row {
  readonly kinds: readonly [Kind, ...Kind[]];
  readonly address: string;
  /** The calls from the root down, each with its key. */
  readonly module: readonly string[];
  /** The address of what declares it, with no keys. */
  readonly block: string;
  readonly lines: readonly string[];
  /** For what is planned, as opposed to drift. */
  readonly change?: ResourceChange;
}

const ORDER: readonly Kind[] = [
  "delete",
  "replace",
  "forget",
  "update",
  "create",
  "invoke",
  "read",
  "import",
  "move",
  "output",
  "drift",
  "deferred",
];

const KINDS: Readonly<Record<Action, Kind | undefined>> = {
  "no-op": undefined,
  open: undefined,
  create: "create",
  read: "read",
  update: "update",
  delete: "delete",
  forget: "forget",
  "delete-then-create": "replace",
  "create-then-delete": "replace",
  "forget-then-create": "replace",
};

export function objectName(address: string, deposed: string | undefined): string {
  return deposed === undefined ? address : `${address} (deposed object ${printable(deposed)})`;
}

/** The most dangerous first. */
export function rowsOf(plan: Plan): Row[] {
  const resourceRow = (change: ResourceChange, drift: boolean): Row[] => {
    const [kind, ...others] = kindsOf(change);
    if (!kind) return [];
    const { address, provider, deposed } = change;
    const text = renderChange(change, plan.schemas.get(schemaKey(provider.source, address)), { color: true, drift });
    const row = {
      address: objectName(formatAddress(address), deposed),
      module: callsOf(address.module),
      block: formatDeclaration(address),
      lines: text.trimEnd().split("\n"),
    };
    return [drift ? { ...row, kinds: ["drift"] } : { ...row, kinds: [kind, ...others], change }];
  };
  const rows = [
    ...plan.changes.flatMap((change) => resourceRow(change, false)),
    ...reportedDrift(plan).flatMap((change) => resourceRow(change, true)),
    ...invocationRows(plan),
    ...outputRows(plan),
    ...deferredRows(plan),
  ];
  return rows.sort((a, b) => ORDER.indexOf(a.kinds[0]) - ORDER.indexOf(b.kinds[0]));
}

function kindsOf(change: ResourceChange): Kind[] {
  const { address, action, importing } = change;
  // A data source that only leaves the state is no news.
  if (address.mode === "ephemeral" || (address.mode === "data" && action === "delete")) return [];
  const kinds = [KINDS[action], importing && "import", hasMoved(change) ? "move" : undefined] as const;
  return kinds.filter((kind) => kind !== undefined);
}

const callsOf = (module: ModuleAddress): string[] => module.map((step) => formatModule([step]));

function invocationRows({ invocations = [], schemas }: Plan): Row[] {
  return invocations.map((invocation) => ({
    kinds: ["invoke"],
    address: invocationName(invocation),
    module: callsOf(invocation.action.module),
    block: inModule(formatModulePath(modulePath(invocation.action.module)), formatCallName(invocation.action)),
    lines: renderInvocation(invocation, schemas, { color: true }).trimEnd().split("\n"),
  }));
}

function outputRows(plan: Plan): Row[] {
  return plan.outputs
    .filter(({ action }) => action !== "no-op")
    .map((output) => {
      const address = `output.${output.name}`;
      const lines = linesFor(plan, { outputs: [output] });
      const unchanged = ["  # The state's record of it changes, but not its value."];
      return { kinds: ["output"], address, module: [], block: address, lines: lines.length > 0 ? lines : unchanged };
    });
}

const KEY = String.raw`\[(?:"(?:[^"\\]|\\.)*"|[^\]]*)\]`;

function deferredRows(plan: Plan): Row[] {
  return plan.deferred.map((deferred) => ({
    kinds: ["deferred"],
    address: printable(deferred.address),
    // With `[*]` in it, the address is not one that the parser takes.
    module: Array.from(
      deferred.address.matchAll(new RegExp(`(module\\.[^.[]+(?:${KEY})?)\\.`, "gy")),
      ([, call]) => call!,
    ),
    block: deferred.address.replace(new RegExp(KEY, "g"), ""),
    lines: linesFor(plan, { deferred: [deferred] }),
  }));
}

/** What a plan of only this part says of it, without the prose around, which is never indented. */
function linesFor(plan: Plan, part: Partial<Plan>): string[] {
  const narrowed = {
    ...plan,
    changes: [],
    drift: [],
    outputs: [],
    deferred: [],
    inDoubt: [],
    invocations: undefined,
    ...part,
  };
  const indented = renderPlan(narrowed, { color: false })
    .split("\n")
    .map((line) => line.startsWith(" "));
  const lines = renderPlan(narrowed, { color: true }).split("\n");
  return indented.includes(true) ? lines.slice(indented.indexOf(true), indented.lastIndexOf(true) + 1) : [];
}
