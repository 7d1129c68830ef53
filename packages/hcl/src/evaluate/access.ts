import { didYouMean, type SourceRange } from "@yuba/diagnostics";
import {
  commonType,
  isSequence,
  lengthRange,
  listType,
  listValue,
  refine,
  stringValue,
  tupleType,
  tupleValue,
  unknownValue,
  unmark,
  withMarks,
  type Type,
  type Value,
} from "@yuba/values";
import { UNKNOWN } from "../constants.js";
import { isStep, type Accessor, type Expression, type ExpressionOf, type Traversal } from "../expression.js";
import { valueOf } from "./evaluate.js";
import { findBinding, isSecret, type Evaluation } from "./evaluation.js";
import { reuseStep } from "./reuse.js";
import type { Namespace } from "./scope.js";
import { elementOf, stepInto } from "./steps.js";

type Target = Value | Namespace;

export function evaluateTraversal(run: Evaluation, expression: ExpressionOf<"traversal">): Value {
  const { traversal } = expression;
  return whole(run, follow(run, lookUpRoot(run, traversal), traversal.steps, expression), expression.range);
}

export function evaluateAccess(run: Evaluation, expression: ExpressionOf<"access">): Value {
  const { source, accessors, range } = expression;
  const before = run.failures.length;
  const start =
    source.kind === "traversal"
      ? follow(run, lookUpRoot(run, source.traversal), source.traversal.steps, source)
      : valueOf(run, source);
  return whole(run, follow(run, start, accessors, expression, before), range);
}

function lookUpRoot(run: Evaluation, { root, rootRange }: Traversal): Target {
  const binding = findBinding(run.bindings, root);
  if (binding) return binding.value;
  const { scope, bindings } = run;
  if (!scope)
    return run.fail(
      "References not allowed",
      "Only a constant value can be used here. Write the value itself, and put text in quotes.",
      rootRange,
    );
  try {
    const found = scope.variable(root, rootRange);
    if (found) return found;
  } catch (thrown) {
    return run.adopt(thrown, rootRange);
  }
  return run.add(
    { severity: "error", summary: "Unknown variable", subject: rootRange, code: "unknown-variable" },
    () => {
      const names = [...(scope.variableNames?.() ?? [])];
      for (let each = bindings; each; each = each.outer) if (each.name) names.push(each.name);
      return `Nothing is named "${root}" here.${didYouMean(root, names)}`;
    },
  );
}

function whole(run: Evaluation, target: Target, range: SourceRange): Value {
  if (target.kind !== "namespace") return target;
  try {
    return target.whole();
  } catch (thrown) {
    return run.adopt(thrown, range);
  }
}

/** `before` is the number of failures when the whole expression began. */
function follow(
  run: Evaluation,
  start: Target,
  accessors: readonly Accessor[],
  about: Expression,
  before = run.failures.length,
): Target {
  let target = start;
  for (const accessor of accessors) {
    const { range } = accessor;
    if (accessor.kind === "splat") {
      const source = whole(run, target, range);
      target = run.failures.length > before ? UNKNOWN : reusedSplat(run, source, accessor, about);
    } else if (accessor.kind === "attribute") {
      const next: Target | undefined =
        target.kind === "namespace" ? enter(run, target, stringValue(accessor.name), range) : undefined;
      target = next ?? stepInto(run, whole(run, target, range), accessor, about);
    } else {
      const known = run.failures.length;
      const key = accessor.kind === "index" ? accessor.key : valueOf(run, accessor.key);
      if (target.kind === "namespace" && run.failures.length > known) target = UNKNOWN;
      const next: Target | undefined =
        target.kind === "namespace" && isPlainKey(key) ? enter(run, target, key, range) : undefined;
      target = next ?? elementOf(run, whole(run, target, range), key, range, about);
    }
  }
  return target;
}

function isPlainKey(key: Value): boolean {
  return key.whollyKnown && key.kind !== "null" && !key.containsMarks;
}

function enter(run: Evaluation, namespace: Namespace, key: Value, range: SourceRange): Target | undefined {
  try {
    return namespace.step(key, range);
  } catch (thrown) {
    return run.adopt(thrown, range);
  }
}

type Splat = Extract<Accessor, { kind: "splat" }>;

const usesSourceAlone = (accessor: Accessor): boolean =>
  accessor.kind === "splat" ? accessor.each.every(usesSourceAlone) : isStep(accessor);

function reusedSplat(run: Evaluation, source: Value, accessor: Splat, about: Expression): Value {
  const compute = (): Value => splat(run, source, accessor, about);
  return usesSourceAlone(accessor) ? reuseStep(run, accessor, [source], compute) : compute();
}

function splat(run: Evaluation, source: Value, accessor: Splat, about: Expression): Value {
  const outer = run.bindings;
  if (isSecret(source)) run.bindings = { name: undefined, value: UNKNOWN, secret: true, outer };
  const result = splatUnmarked(run, unmark(source), accessor, about);
  run.bindings = outer;
  return withMarks(result, source.marks);
}

function splatUnmarked(run: Evaluation, source: Value, { each, range }: Splat, about: Expression): Value {
  const { type } = source;
  const single = type.kind !== "list" && type.kind !== "set" && type.kind !== "tuple";
  if (source.kind === "null") {
    return single
      ? tupleValue([])
      : run.fail("Splat of a null value", `This ${type.kind} is null, so it has no elements.`, range, about);
  }
  if (type.kind === "dynamic") return UNKNOWN;
  const apply = (item: Value): Value => follow(run, item, each, about) as Value;
  const applyToType = (element: Type): Type => apply(unknownValue(element)).type;
  const resultType = (): Type =>
    type.kind === "list" || type.kind === "set"
      ? listType(applyToType(type.element))
      : tupleType((type.kind === "tuple" ? type.elements : [type]).map(applyToType));
  if (source.kind === "unknown" && !single) {
    const [minLength, maxLength] = lengthRange(source);
    return refine(unknownValue(resultType()), { notNull: true, minLength, maxLength });
  }
  const before = run.failures.length;
  const items = (isSequence(source) ? source.items : [source]).map(apply);
  // A single value that may yet be null gives either no element or one.
  if (source.kind === "unknown" && !source.refinement.notNull) return UNKNOWN;
  if (run.failures.length > before) {
    const reported = run.failures.length;
    const result = unknownValue(resultType());
    run.failures.length = reported;
    return result;
  }
  if (type.kind !== "list" && type.kind !== "set") return tupleValue(items);
  if (items.length === 0) return listValue([], applyToType(type.element));
  if (commonType(items)) return listValue(items);
  return run.fail(
    "Inconsistent splat results",
    "The elements give values of different types, which no list can hold. Use a for expression.",
    range,
    about,
  );
}
