import { DiagnosticError, type Diagnostic, type SourceRange } from "@yuba/diagnostics";
import { containsMark, convert, formatPath, hasMark, type Type, type Value } from "@yuba/values";
import { UNKNOWN } from "../constants.js";
import type { Expression } from "../expression.js";
import type { Scope } from "./scope.js";

/** A symbol of a `for`, linked to those around it. */
export interface Binding {
  readonly name: string | undefined;
  readonly value: Value;
  /** This or an outer one is an element of a secret collection. The mark goes on the loop's result, not on it. */
  readonly secret: boolean;
  readonly outer: Binding | undefined;
}

/** An error that may yet be dropped, by `try` or by a conditional, so its costly parts are left for later. */
export interface Failure {
  readonly diagnostic: Omit<Diagnostic, "detail">;
  readonly detail: string | (() => string);
  /** Whose references to describe. */
  readonly about: Expression | undefined;
  readonly bindings: Binding | undefined;
}

/** The state of one call of `evaluate`. */
export class Evaluation {
  readonly failures: Failure[] = [];
  bindings: Binding | undefined;
  /** How many expressions have been evaluated. */
  steps = 0;

  constructor(readonly scope: Scope | undefined) {}

  /** Another evaluation in the same place, whose failures are not this one's. */
  trial(): Evaluation {
    const trial = new Evaluation(this.scope);
    trial.bindings = this.bindings;
    return trial;
  }

  /** Whether values at hand may be secret even though they are unmarked. */
  get secret(): boolean {
    return this.bindings ? this.bindings.secret : this.scope?.secret === true;
  }

  /** Whether a message may show this value, or its keys or length. */
  mayShow(value: Value): boolean {
    return !this.secret && !isSecret(value);
  }

  fail(summary: string, detail: Failure["detail"], subject: SourceRange, about?: Expression): Value {
    return this.add({ severity: "error", code: "invalid-input", summary, subject }, detail, about);
  }

  add(diagnostic: Failure["diagnostic"], detail: Failure["detail"], about?: Expression): Value {
    this.failures.push({ diagnostic, detail, about, bindings: this.bindings });
    return UNKNOWN;
  }

  /** Records what a scope threw, if it is a user's mistake. */
  adopt(thrown: unknown, subject: SourceRange): Value {
    if (!(thrown instanceof DiagnosticError)) throw thrown;
    for (const diagnostic of thrown.diagnostics) this.add({ subject, ...diagnostic }, diagnostic.detail);
    return UNKNOWN;
  }

  /** Converts a value, or records why not. `role` starts the sentence: "The condition". */
  convert(value: Value, type: Type, summary: string, role: string, source: Expression): Value | undefined {
    if (value.type === type) return value;
    const result = convert(value, type);
    if (result.ok) return result.value;
    const where = result.path.length > 0 && !this.secret && !holdsSecret(value) ? ` at ${formatPath(result.path)}` : "";
    this.fail(summary, `${role} is not suitable${where}: ${result.message}.`, source.range, source);
    return undefined;
  }
}

export function isSecret(value: Value): boolean {
  return hasMark(value, "sensitive") || hasMark(value, "ephemeral");
}

export function holdsSecret(value: Value): boolean {
  return containsMark(value, "sensitive") || containsMark(value, "ephemeral");
}

export function findBinding(bindings: Binding | undefined, name: string): Binding | undefined {
  let binding = bindings;
  while (binding && binding.name !== name) binding = binding.outer;
  return binding;
}

export function detailOf({ detail }: Failure): string {
  return typeof detail === "string" ? detail : detail();
}
