import { reachable } from "@yuba/dag";
import { diagnosticsOf, hasErrors, type Diagnostic } from "@yuba/diagnostics";
import type { Dependency, Instance, Resolution } from "@yuba/evaluator";
import type { StoredInstance } from "@yuba/state";
import { planDestroy } from "./destroy.js";
import { planGenerated } from "./generate.js";
import { checkImportTargetsExist, importsWithoutBlocks } from "./imports.js";
import { planManaged } from "./managed.js";
import { applyMoves, type Moves } from "./moves/apply.js";
import { checkMovedAreGone, strandedMove } from "./moves/checks.js";
import { orderedStatements, type Statement } from "./moves/statements.js";
import { planOrphans, resolveLeftover } from "./orphans.js";
import { Pass, type PassOptions, type Planning } from "./pass.js";
import { planRead } from "./reads.js";
import { Selection } from "./selection.js";

/** A state with its moves made, and the part of it that the plan takes. */
export interface Start {
  readonly statements: readonly Statement[];
  readonly moves: Moves;
  readonly selection: Selection;
  readonly diagnostics: readonly Diagnostic[];
}

export function startFrom(
  { inputs: { blueprint }, options, relations }: Planning,
  instances: ReadonlyMap<string, StoredInstance>,
  withMoves: boolean,
): Start {
  const ordered = withMoves ? orderedStatements(blueprint.root) : { value: [], diagnostics: [] };
  const unmoved = { value: { instances: new Map(instances), origins: new Map() }, diagnostics: [] };
  const moved =
    withMoves && instances.size > 0 && !hasErrors(ordered.diagnostics)
      ? applyMoves(blueprint, ordered.value, instances)
      : unmoved;
  const selection = new Selection(blueprint, relations, options, moved.value.instances.values());
  const diagnostics = [...ordered.diagnostics, ...moved.diagnostics];
  return { statements: ordered.value, moves: moved.value, selection, diagnostics };
}

function resolveDesired(pass: Pass, instance: Instance): Promise<Resolution | undefined> | Resolution {
  if (instance.leftover) return resolveLeftover(pass, instance);
  const { mode } = instance.address;
  const { selection, purpose } = pass.options;
  const taken = purpose === "destroy" ? mode === "ephemeral" : selection.takes(instance.declaration, instance.address);
  // The `import` command reads data sources, and leaves every other object as it is.
  const { adopt } = pass.planning.options;
  const bystander = adopt && mode === "managed" && pass.instances.has(instance.name);
  if (!taken || bystander) return pass.asStored(instance);
  return mode === "managed" ? planManaged(pass, instance) : planRead(pass, instance);
}

/** Walks the configuration and the state once. Ephemeral resources are closed again, however it goes. */
export async function runPass(
  planning: Planning,
  start: Start,
  purpose: PassOptions["purpose"],
  refreshes: PassOptions["refreshes"],
): Promise<Pass> {
  const { inputs, options } = planning;
  const { moves, selection } = start;
  const lenient = purpose === "destroy" || options.adopt !== undefined;
  const deletesAllOrphans = purpose !== "refresh" && !selection.partial;
  const pass = new Pass(planning, {
    purpose,
    refreshes,
    moves,
    selection,
    resolve: resolveDesired,
    existing: deletesAllOrphans ? undefined : Array.from(moves.instances.values(), ({ address }) => address),
    conditions: purpose === "change" ? "error" : lenient ? "skip" : "warning",
    unknownKeys: lenient ? "unknown" : options.allowDeferral ? "defer" : "error",
  });
  pass.reportMoves(start.diagnostics);
  try {
    if (purpose === "destroy") await planDestroy(pass);
    else {
      const generated = purpose === "change" ? importsWithoutBlocks(inputs.blueprint).filter(selection.wants) : [];
      await Promise.all([
        pass.evaluator.evaluateAll(selection.wants),
        options.adopt ? undefined : planOrphans(pass),
        ...generated.map((declaration) => planGenerated(pass, declaration)),
      ]);
      if (purpose === "change") await checkImportTargetsExist(pass);
      pass.reportMoves(await checkMovedAreGone(start.statements, inputs.blueprint, pass.evaluator, selection));
    }
  } finally {
    await pass.closeEphemerals();
  }
  // A plan that quietly lacked an object would look complete.
  if (pass.failed && !hasErrors(pass.diagnostics) && !options.signal?.aborted)
    pass.report(diagnosticsOf(new Error(`${pass.failed} could not be planned, and nothing said why`)));
  for (const [name, origin] of hasErrors(pass.diagnostics) ? [] : moves.origins) {
    const { address } = moves.instances.get(name)!;
    if (address.mode === "managed" && address.type !== origin.address.type && !pass.converted.has(name))
      pass.report([strandedMove(address)]);
  }
  return pass;
}

/**
 * Plans with nothing refreshed, then again with whatever would change refreshed, and what that depends on. Drift
 * may bring further changes, so it goes on until a pass finds no more to refresh. No provider is asked anything twice.
 */
export async function runUntilRefreshed(planning: Planning, start: Start): Promise<Pass> {
  const refreshed = new Set<string>();
  for (;;) {
    const pass = await runPass(planning, start, "change", (name) => refreshed.has(name));
    if (planning.options.signal?.aborted) return pass;
    const afterOf = new Map(pass.work.map(({ address, after }) => [address, after]));
    const changed = pass.work.filter(({ action }) => action !== "no-op" && action !== "open");
    const involved = reachable<Dependency>(
      changed.map(({ address }) => ({ kind: "instance", address, deferred: false })),
      (node) => (node.kind === "join" ? node.members : [afterOf.get(node.address) ?? []].flat()),
    );
    const size = refreshed.size;
    for (const node of involved)
      if (node.kind === "instance" && start.moves.instances.has(node.address)) refreshed.add(node.address);
    if (refreshed.size === size) return pass;
  }
}
