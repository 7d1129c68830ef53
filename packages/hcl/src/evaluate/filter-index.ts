// `[for s in local.subnets : s.id if s.zone == each.key]` is the language's way to look something up. Where such a
// loop goes through one large collection again and again, an index finds the few elements that can pass.
import { boolValue, isLarge, isPrimitiveType, recall, valueKey, type Value } from "@yuba/values";
import { references } from "../analysis/references.js";
import type { Expression, ExpressionOf } from "../expression.js";
import type { Binding, Evaluation } from "./evaluation.js";
import { pureFunctions, type Evaluate } from "./reuse.js";

type Loop = ExpressionOf<"for">;

export interface Element {
  readonly key: Value;
  readonly value: Value;
}

/** One term of a condition: `own` uses nothing but the element, and must equal `wanted`, which does not use it. */
interface Term {
  readonly own: Expression;
  /** Absent where `own` is the whole term, and so must be true. */
  readonly wanted?: Expression;
}

/** How a loop goes through all its elements, and what names each one has. */
export interface Elements {
  forEach(visit: (element: Element) => void): void;
  bindingsOf(element: Element): Binding;
}

type Index = ReadonlyMap<string, readonly Element[]>;

function operandsOfAnd(condition: Expression): Expression[] {
  const [pending, operands] = [[condition], [] as Expression[]];
  for (let next = pending.pop(); next; next = pending.pop()) {
    if (next.kind === "parentheses") pending.push(next.inner);
    else if (next.kind === "binary" && next.operator === "&&") pending.push(next.left, next.right);
    else operands.push(next);
  }
  return operands;
}

/** Nothing unless the whole condition is made of terms, and one of them compares. */
function termsOf({ keyName, valueName }: Loop, condition: Expression): readonly Term[] | undefined {
  const isOwn = ({ root }: { root: string }): boolean => root === keyName || root === valueName;
  const terms = operandsOfAnd(condition).map((operand): Term | undefined => {
    if (references(operand).every(isOwn)) return { own: operand };
    if (operand.kind !== "binary" || operand.operator !== "==") return undefined;
    const { left, right } = operand;
    const [own, wanted] = references(left).some(isOwn) ? [left, right] : [right, left];
    return references(own).every(isOwn) && !references(wanted).some(isOwn) ? { own, wanted } : undefined;
  });
  return terms.every((term) => term !== undefined) && terms.some(({ wanted }) => wanted) ? terms : undefined;
}

/** Only between plain values does a difference make a term false and nothing more: no mark, unknown or error. */
function keyOf(values: readonly Value[], trial: Evaluation, terms: readonly Term[]): string | undefined {
  const isPlain = ({ kind, type, whollyKnown, containsMarks }: Value, at: number): boolean =>
    whollyKnown && !containsMarks && (terms[at]!.wanted ? kind === "null" || isPrimitiveType(type) : kind === "bool");
  return trial.failures.length === 0 && values.every(isPlain) ? values.map(valueKey).join() : undefined;
}

function indexOf(elements: Elements, terms: readonly Term[], trial: Evaluation, part: Evaluate): Index | "unusable" {
  const index = new Map<string, Element[]>();
  let usable = true;
  elements.forEach((element) => {
    if (!usable) return;
    trial.bindings = elements.bindingsOf(element);
    const values = terms.map(({ own }) => part(trial, own));
    const key = keyOf(values, trial, terms);
    if (key === undefined) usable = false;
    else if (!index.get(key)?.push(element)) index.set(key, [element]);
  });
  return usable ? index : "unusable";
}

/** The elements, in order, for which the condition may be true; nothing if all of them must be tried. */
export function candidates(
  run: Evaluation,
  loop: Loop,
  collection: Value,
  elements: Elements,
  part: Evaluate,
): readonly Element[] | undefined {
  const { condition } = loop;
  if (!condition || !isLarge(collection)) return undefined;
  const trial = run.trial();
  const functions = pureFunctions(trial, condition);
  if (!functions) return undefined;
  const kept = recall(
    condition,
    [collection],
    (): { visits: number; index?: Index | "unusable" } => ({ visits: 0 }),
    functions,
  );
  // An index costs as much as the loop, so it is made only for a collection that has come before.
  const terms = kept.visits++ > 0 && termsOf(loop, condition);
  if (!terms) return undefined;
  const values = terms.map(({ wanted }) => (wanted ? part(trial, wanted) : boolValue(true)));
  const key = keyOf(values, trial, terms);
  if (key === undefined) return undefined;
  kept.index ??= indexOf(elements, terms, trial, part);
  return kept.index === "unusable" ? undefined : (kept.index.get(key) ?? []);
}
