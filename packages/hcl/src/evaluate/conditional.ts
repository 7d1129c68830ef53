import {
  boolType,
  compareNumbers,
  dynamicType,
  isCollectionType,
  lengthRange,
  mergeMarks,
  nullValue,
  refine,
  typeEquals,
  unify,
  unknownValue,
  withMarks,
  type Bound,
  type Refinement,
  type Type,
  type Value,
} from "@yuba/values";
import type { ExpressionOf } from "../expression.js";
import { valueOf } from "./evaluate.js";
import { holdsSecret, type Evaluation } from "./evaluation.js";
import { aType, count } from "./wording.js";

const INCONSISTENT = "The two results have different types";

/** Both results are evaluated, since both decide the type and the marks. Only the chosen one's errors count. */
export function evaluateConditional(run: Evaluation, expression: ExpressionOf<"conditional">): Value {
  const { failures } = run;
  const before = failures.length;
  const whenTrue = valueOf(run, expression.whenTrue);
  const trueFailures = failures.length > before ? failures.splice(before) : undefined;
  const whenFalse = valueOf(run, expression.whenFalse);
  const falseFailures = failures.length > before ? failures.splice(before) : undefined;
  const type = resultType(whenTrue, whenFalse);
  if (!type) {
    const detailed = !run.secret && !holdsSecret(whenTrue) && !holdsSecret(whenFalse);
    const detail = (): string =>
      `Both results must convert to one type${detailed ? `, but ${explain(whenTrue.type, whenFalse.type, "")}` : ""}.`;
    const subject = { ...expression.range, start: expression.whenTrue.range.start };
    return run.fail(INCONSISTENT, detail, subject, expression);
  }
  const given = valueOf(run, expression.condition);
  const marks = mergeMarks(mergeMarks(given.marks, whenTrue.marks), whenFalse.marks);
  if (given.kind === "unknown") return withMarks(either(whenTrue, whenFalse, type), marks);
  if (given.kind === "null") {
    run.fail(
      "Invalid condition",
      "The condition is null. It must be true or false.",
      expression.condition.range,
      expression.condition,
    );
    return unknownValue(type);
  }
  const condition = run.convert(given, boolType, "Invalid condition", "The condition", expression.condition);
  if (condition?.kind !== "bool") return unknownValue(type);
  for (const failure of (condition.value ? trueFailures : falseFailures) ?? []) failures.push(failure);
  const result = condition.value
    ? run.convert(whenTrue, type, INCONSISTENT, "The true result", expression.whenTrue)
    : run.convert(whenFalse, type, INCONSISTENT, "The false result", expression.whenFalse);
  return withMarks(result ?? unknownValue(type), marks);
}

// `enabled ? local.everything : {}` may be evaluated once for each of its own elements, so its work is remembered.
const unifications = new WeakMap<Type, WeakMap<Type, Type | undefined>>();

function resultType(a: Value, b: Value): Type | undefined {
  if (a.type === b.type || isBareNull(b)) return a.type;
  if (isBareNull(a)) return b.type;
  if (a.type.kind === "dynamic" || b.type.kind === "dynamic") return dynamicType;
  let known = unifications.get(a.type);
  if (!known) unifications.set(a.type, (known = new WeakMap()));
  if (!known.has(b.type)) known.set(b.type, unify([a.type, b.type]));
  return known.get(b.type);
}

function isBareNull({ kind, type, marks }: Value): boolean {
  return kind === "null" && type.kind === "dynamic" && marks.length === 0;
}

/** What is certain whichever result is chosen. */
function either(a: Value, b: Value, type: Type): Value {
  if (a.kind === "null" && b.kind === "null") return nullValue(type);
  const [x, y] = [certaintiesOf(a), certaintiesOf(b)];
  const notNull = x.notNull === true && y.notNull === true;
  if (a.type.kind === "number" && b.type.kind === "number") {
    return refine(unknownValue(type), { notNull, min: looser(x.min, y.min, -1), max: looser(x.max, y.max, 1) });
  }
  if (!isCollectionType(a.type) || !typeEquals(a.type, b.type)) return refine(unknownValue(type), { notNull });
  const [[aMin, aMax], [bMin, bMax]] = [lengthsOf(a), lengthsOf(b)];
  return refine(unknownValue(type), { notNull, minLength: Math.min(aMin, bMin), maxLength: Math.max(aMax, bMax) });
}

function certaintiesOf(value: Value): Refinement {
  if (value.kind === "unknown") return value.refinement;
  if (value.kind !== "number") return { notNull: value.kind !== "null" };
  const bound = { value: value.value, inclusive: true };
  return { notNull: true, min: bound, max: bound };
}

function lengthsOf(value: Value): readonly [number, number] {
  return value.kind === "null" ? [0, Infinity] : lengthRange(value);
}

function looser(a: Bound | undefined, b: Bound | undefined, outward: 1 | -1): Bound | undefined {
  if (!a || !b) return undefined;
  const order = compareNumbers(a.value, b.value) * outward;
  return order > 0 || (order === 0 && a.inclusive) ? a : b;
}

/** Finds the first place where two types cannot be reconciled. */
function explain(a: Type, b: Type, path: string): string {
  const at = path && `at ${path}, `;
  if (a.kind === "object" && b.kind === "object") {
    for (const name of new Set([...a.attributes.keys(), ...b.attributes.keys()])) {
      const [x, y] = [a.attributes.get(name), b.attributes.get(name)];
      if (!x || !y) return `${at}only the ${x ? "true" : "false"} one has the attribute ${JSON.stringify(name)}`;
      if (!unify([x, y])) return explain(x, y, `${path}.${name}`);
    }
  } else if (a.kind === "tuple" && b.kind === "tuple") {
    if (a.elements.length !== b.elements.length) {
      return `${at}the true one has ${count(a.elements.length, "element")}, the false one has ${b.elements.length}, and they are not all of one type`;
    }
    const index = a.elements.findIndex((element, i) => !unify([element, b.elements[i]!]));
    if (index >= 0) return explain(a.elements[index]!, b.elements[index]!, `${path}[${index}]`);
  } else if (isCollectionType(a) && isCollectionType(b) && a.kind === b.kind)
    return explain(a.element, b.element, `${path}[*]`);
  return `${at}the true one is ${aType(a)} and the false one is ${aType(b)}`;
}
