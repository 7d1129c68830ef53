import { isLarge, recall, stringValue, type Value } from "@yuba/values";
import { functionCalls, references, type Reference } from "../analysis/references.js";
import type { Expression, Step } from "../expression.js";
import { findBinding, type Evaluation } from "./evaluation.js";
import type { FunctionDefinition } from "./function.js";
import type { Namespace } from "./scope.js";
import { stepInto } from "./steps.js";

// An expression is evaluated for each instance of its block and of its module, and for each element of a loop around
// it. A part of it that has proved costly is worked out once for each set of inputs. A failure is never reused.

export type Evaluate = (run: Evaluation, expression: Expression) => Value;

const MOST_CHEAP_STEPS = 256;
const costly = new WeakSet<object>();

/** For a step whose inputs are at hand, such as a call of a pure function. Sites that name the same `work` share. */
export function reuseStep(
  run: Evaluation,
  site: object,
  inputs: readonly Value[],
  compute: () => Value,
  context?: readonly object[],
  work = site,
): Value {
  if (!inputs.some(isLarge) && !costly.has(site)) {
    const result = compute();
    if (isLarge(result)) costly.add(site);
    return result;
  }
  const before = run.failures.length;
  let result: Value | undefined;
  const attempt = (): Value | undefined => {
    result = compute();
    return run.failures.length > before ? undefined : result;
  };
  return recall(work, inputs, attempt, context) ?? result!;
}

/** For an expression with many parts, whose inputs are what it refers to. `part` evaluates any other expression. */
export function reuseExpression<E extends Expression>(
  run: Evaluation,
  expression: E,
  compute: (run: Evaluation, expression: E) => Value,
  part: Evaluate,
): Value {
  if (!costly.has(expression)) {
    const before = run.steps;
    const result = compute(run, expression);
    if (run.steps - before > MOST_CHEAP_STEPS || isLarge(result)) costly.add(expression);
    return result;
  }
  const used = usedBy(run, expression, part);
  if (!used) return compute(run, expression);
  return reuseStep(run, expression, used.inputs, () => compute(run, expression), used.functions);
}

/** The functions that an expression calls, or nothing if one of them is not pure. */
export function pureFunctions(trial: Evaluation, expression: Expression): readonly FunctionDefinition[] | undefined {
  try {
    const functions = functionCalls(expression).map(({ name }) => trial.scope?.function(name));
    return functions.every((found): found is FunctionDefinition => found?.pure === true) ? functions : undefined;
  } catch (thrown) {
    trial.adopt(thrown, expression.range);
    return undefined;
  }
}

/** Nothing if it calls a function that is not pure, or if a reference cannot be followed by itself. */
function usedBy(
  run: Evaluation,
  expression: Expression,
  part: Evaluate,
): { readonly inputs: readonly Value[]; readonly functions: readonly FunctionDefinition[] } | undefined {
  const trial = run.trial();
  const functions = trial.scope && pureFunctions(trial, expression);
  if (!functions) return undefined;
  try {
    const inputs = references(expression).map((reference) => inputOf(trial, reference, part));
    return inputs.every((input) => input !== undefined) ? { inputs, functions } : undefined;
  } catch (thrown) {
    trial.adopt(thrown, expression.range);
    return undefined;
  }
}

/** The narrowest value that holds all that a reference can reach. */
function inputOf(trial: Evaluation, reference: Reference, part: Evaluate): Value | undefined {
  const { root, rootRange, range, steps, computedIndex } = reference;
  let target = follow(trial, findBinding(trial.bindings, root)?.value ?? trial.scope!.variable(root, rootRange), steps);
  if (target?.kind === "namespace" && computedIndex) {
    const key = part(trial, computedIndex.key);
    const isPlain = key.whollyKnown && key.kind !== "null" && !key.containsMarks;
    target = isPlain ? follow(trial, target.step(key, range), computedIndex.steps) : undefined;
  }
  if (target?.kind !== "namespace") return target;
  const whole = target.whole();
  // A namespace that does not know its whole may still know its parts.
  return whole.kind === "unknown" ? undefined : whole;
}

function follow(
  trial: Evaluation,
  start: Value | Namespace | undefined,
  steps: readonly Step[],
): Value | Namespace | undefined {
  let target = start;
  for (const step of steps) {
    if (!target) break;
    if (target.kind === "namespace") {
      target = target.step(step.kind === "index" ? step.key : stringValue(step.name), step.range);
      continue;
    }
    const before = trial.failures.length;
    const next = stepInto(trial, target, step);
    if (trial.failures.length > before) break;
    target = next;
  }
  return target;
}
