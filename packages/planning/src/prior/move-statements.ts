import { formatKey, formatResourceName, formatTarget, inModule, type InstanceKey, type Target } from "@yuba/addresses";
import type { Moved } from "@yuba/config";
import { topologicalOrder } from "@yuba/dag";
import { error, formatRange, type Diagnostic, type Result } from "@yuba/diagnostics";
import type { ModuleBlueprint } from "@yuba/evaluator";
import { ANY, declarationOf, PatternIndex, startsWith, withKey, type Pattern } from "./patterns.js";

/** A `moved` block, which applies in every instance of its module. */
export interface Statement extends Moved {
  readonly module: ModuleBlueprint;
  /** Neither end has a key of its own, so a whole resource or call moves and each instance keeps its key. */
  readonly whole: boolean;
  readonly source: Pattern;
  readonly destination: Pattern;
}

const ownKey = (target: Target): InstanceKey => (target.kind === "module" ? target.module.at(-1)!.key : target.key);

function patternOf(module: ModuleBlueprint, target: Target, whole: boolean): Pattern {
  const steps: Pattern = [
    ...module.configuration.path.map((name) => ({ name: `module.${name}`, key: ANY }) as const),
    ...target.module.map(({ name, key }) => ({ name: `module.${name}`, key })),
    ...(target.kind === "resource" ? [{ name: formatResourceName(target), key: target.key }] : []),
  ];
  return whole ? withKey(steps, ANY) : steps;
}

function statementsIn(module: ModuleBlueprint): Statement[] {
  const own = module.configuration.module.moved.map((block) => {
    const whole = ownKey(block.from) === undefined && ownKey(block.to) === undefined;
    return {
      ...block,
      module,
      whole,
      source: patternOf(module, block.from, whole),
      destination: patternOf(module, block.to, whole),
    };
  });
  return [...own, ...[...module.children.values()].flatMap(statementsIn)];
}

/** Whether `later` must wait for `earlier`: it moves on what that one moved, or one moves what holds the other. */
function follows(later: Statement, earlier: Statement): boolean {
  const { source, destination } = later;
  const sameGrain = later.from.kind === "module" || later.whole === earlier.whole;
  if (source.length === earlier.destination.length && sameGrain && startsWith(source, earlier.destination)) return true;
  const inside = (inner: Pattern, innerWhole: boolean, outer: Pattern, outerWhole: boolean): boolean =>
    (inner.length > outer.length || (outerWhole && !innerWhole)) && startsWith(inner, outer);
  const nested =
    [source, destination].some((end) => inside(end, later.whole, earlier.destination, earlier.whole)) ||
    [earlier.source, earlier.destination].some((end) => inside(end, earlier.whole, source, later.whole));
  // A call that only changes its keys both holds a module's own moves and is waited for by them.
  const rekeys = later.from.kind === "module" && declarationOf(source) === declarationOf(destination);
  return nested && !(rekeys && later.module.configuration.path.length < earlier.module.configuration.path.length);
}

/** All `moved` blocks, in the order to apply them. After an error they must not be applied. */
export function orderedStatements(root: ModuleBlueprint): Result<readonly Statement[]> {
  const statements = statementsIn(root);
  const byEnd = new PatternIndex<Statement>();
  for (const statement of statements)
    for (const end of [statement.source, statement.destination]) byEnd.add(end, statement);
  const places = new Map(statements.map((statement, at) => [statement, at]));
  const { order, cycles } = topologicalOrder(statements, (later) =>
    [...new Set([...byEnd.along(later.source), ...byEnd.along(later.destination)])]
      .filter((earlier) => earlier !== later && follows(later, earlier))
      .sort((a, b) => places.get(a)! - places.get(b)!),
  );
  const conflicts = findConflicts(statements);
  return { value: order, diagnostics: conflicts.length > 0 ? conflicts : cycles.map(cycleError) };
}

export function describe({ module }: Statement, end: Target): string {
  return inModule(module.address, formatTarget(end));
}

function findConflicts(statements: readonly Statement[]): Diagnostic[] {
  const text = (pattern: Pattern): string =>
    pattern.map(({ name, key }) => name + (key === ANY ? "[*]" : formatKey(key))).join(".");
  const [bySource, byDestination] = [new Map<string, Statement>(), new Map<string, Statement>()];
  return statements.flatMap((statement) => {
    const { from, to, range } = statement;
    const [source, destination] = [text(statement.source), text(statement.destination)];
    if (source === destination)
      return error("Move to the same address", `This moves ${describe(statement, from)} to itself. Remove it.`, range);
    const [sameSource = statement, sameDestination = statement] = [
      bySource.get(source),
      byDestination.get(destination),
    ];
    bySource.set(source, sameSource);
    byDestination.set(destination, sameDestination);
    const ambiguous = (other: Statement, what: string): Diagnostic =>
      error(
        "Conflicting moves",
        `The block at ${formatRange(other.range)} already moves ${what}. Keep only one of them.`,
        range,
      );
    if (text(sameSource.destination) !== destination)
      return ambiguous(sameSource, `${describe(statement, from)} somewhere else`);
    return text(sameDestination.source) === source
      ? []
      : ambiguous(sameDestination, `something else to ${describe(statement, to)}`);
  });
}

function cycleError(cycle: readonly Statement[]): Diagnostic {
  const lines = cycle.map(
    (statement) =>
      `  - ${formatRange(statement.range)}: ${describe(statement, statement.from)} to ${describe(statement, statement.to)}`,
  );
  return error(
    "Circle of moves",
    `These moves go round in a circle, so nothing ends anywhere:\n${lines.sort().join("\n")}`,
    cycle[0]!.range,
  );
}
