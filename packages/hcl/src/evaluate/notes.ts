import type { Diagnostic, ValueNote } from "@yuba/diagnostics";
import { hasMark, isMapping, isSequence, stringValue, type Value } from "@yuba/values";
import { references } from "../analysis/references.js";
import type { Expression, Traversal } from "../expression.js";
import { formatTraversal, formatValue } from "../write/literals.js";
import { stepInto } from "./steps.js";
import { detailOf, Evaluation, findBinding, type Failure } from "./evaluation.js";
import type { Namespace, Scope } from "./scope.js";
import { aType, count } from "./wording.js";

const MAX_NOTES = 10;
const LONGEST_QUOTED = 200;

/** What each reference in an expression holds, for a diagnostic of the caller's own. No secret is quoted. */
export function describeReferences(expression: Expression, scope: Scope): ValueNote[] {
  return notesOn(expression, undefined, scope);
}

function notesOn(expression: Expression, bindings: Failure["bindings"], scope: Scope | undefined): ValueNote[] {
  const notes = new Map<string, ValueNote>();
  for (const reference of references(expression)) {
    if (notes.size === MAX_NOTES) break;
    const note = noteOn(reference, bindings, scope);
    if (note) notes.set(note.traversal, note);
  }
  return [...notes.values()];
}

export function diagnosticOf(failure: Failure, scope: Scope | undefined): Diagnostic {
  const values = failure.about ? notesOn(failure.about, failure.bindings, scope) : [];
  const [subject, around] = [failure.diagnostic.subject, failure.about?.range];
  const encloses =
    subject && around?.file === subject.file && around.start <= subject.start && around.end >= subject.end;
  return {
    ...failure.diagnostic,
    detail: detailOf(failure),
    ...(encloses && { context: around }),
    ...(values.length > 0 && { values }),
  };
}

/** Describes the longest part of a reference that has a value. It never asks a namespace for its whole. */
function noteOn(
  { root, rootRange, steps }: Traversal,
  bindings: Failure["bindings"],
  scope: Scope | undefined,
): ValueNote | undefined {
  const binding = findBinding(bindings, root);
  const trial = new Evaluation(scope);
  let current: Value | Namespace | undefined;
  let taken = 0;
  try {
    current = binding?.value ?? scope?.variable(root, rootRange);
    for (const step of steps) {
      if (!current) break;
      const next: Value | Namespace | undefined =
        current.kind === "namespace"
          ? current.step(step.kind === "index" ? step.key : stringValue(step.name), step.range)
          : stepInto(trial, current, step);
      if (trial.failures.length > 0) break;
      current = next;
      taken++;
    }
  } catch (thrown) {
    trial.adopt(thrown, rootRange);
    return undefined;
  }
  if (!current || current.kind === "namespace" || (current.kind === "unknown" && current.type.kind === "dynamic"))
    return undefined;
  const statement = describe(current, binding ? binding.secret : scope?.secret === true);
  return { traversal: formatTraversal({ root, steps: steps.slice(0, taken) }), statement };
}

function describe(value: Value, secret: boolean): string {
  if (hasMark(value, "sensitive")) return "has a sensitive value";
  if (hasMark(value, "ephemeral")) return "has an ephemeral value";
  const type = aType(value.type);
  if (secret) return `is ${type}, not shown because it may come from a secret`;
  if (value.kind === "unknown") return `is ${type}, known only after apply`;
  if (isSequence(value)) return `is ${type} with ${count(value.items.length, "element")}`;
  if (isMapping(value))
    return `is ${type} with ${count(value.entries.size, value.kind === "map" ? "element" : "attribute")}`;
  const text = formatValue(value);
  return text.length > LONGEST_QUOTED ? `is ${type} that starts ${text.slice(0, LONGEST_QUOTED)}…` : `is ${text}`;
}
