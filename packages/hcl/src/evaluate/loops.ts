import {
  boolType,
  isMapping,
  isPrimitiveType,
  isSequence,
  mergeMarks,
  numberValue,
  objectValue,
  stringType,
  stringValue,
  tupleValue,
  withMarks,
  type Mark,
  type Type,
  type Value,
} from "@yuba/values";
import { UNKNOWN } from "../constants.js";
import type { Expression, ExpressionOf } from "../expression.js";
import { quoteString } from "../write/literals.js";
import { valueOf } from "./evaluate.js";
import { isSecret, type Binding, type Evaluation } from "./evaluation.js";
import { candidates, type Element, type Elements } from "./filter-index.js";
import { aType } from "./wording.js";

type Loop = ExpressionOf<"for">;

/** Visits a known collection in order. A set's keys are its elements. With `withKeys` off, no key is made. */
export function forEachElement(collection: Value, withKeys: boolean, visit: (key: Value, value: Value) => void): void {
  if (isMapping(collection))
    collection.entries.forEach((value, key) => visit(withKeys ? stringValue(key) : value, value));
  else if (isSequence(collection)) {
    const numbered = withKeys && collection.kind !== "set";
    collection.items.forEach((value, index) => visit(numbered ? numberValue(index) : value, value));
  }
}

export function evaluateFor(run: Evaluation, loop: Loop): Value {
  const collection = valueOf(run, loop.collection);
  if (collection.kind === "null" || isPrimitiveType(collection.type)) {
    const detail = `A for expression goes through a list, set, tuple, map or object, but this is ${collection.kind === "null" ? "null" : aType(collection.type)}.`;
    return run.fail("Invalid collection", detail, loop.collection.range, loop.collection);
  }
  if (collection.type.kind === "dynamic") return UNKNOWN;
  const outer = run.bindings;
  const result = new Iteration(run, loop, collection).result();
  run.bindings = outer;
  return result;
}

class Iteration implements Elements {
  private readonly outer: Binding | undefined;
  private readonly secret: boolean;
  private marks: readonly Mark[];
  private known = true;

  constructor(
    private readonly run: Evaluation,
    private readonly loop: Loop,
    private readonly collection: Value,
  ) {
    this.outer = run.bindings;
    this.secret = run.secret || isSecret(collection);
    this.marks = collection.marks;
  }

  result(): Value {
    const { run, loop, collection } = this;
    if (loop.condition) {
      // A condition that is wrong whatever the element is an error even when there are no elements.
      const before = run.failures.length;
      run.bindings = this.bindingsOf({ key: UNKNOWN, value: UNKNOWN });
      const trial = valueOf(run, loop.condition);
      this.require(trial, boolType, "condition", loop.condition);
      if (run.failures.length > before) return UNKNOWN;
      if (collection.kind === "unknown") this.marks = mergeMarks(this.marks, trial.marks);
    }
    const result = collection.kind === "unknown" ? UNKNOWN : loop.key ? this.object(loop.key) : this.tuple();
    return withMarks(this.known ? result : UNKNOWN, this.marks);
  }

  forEach(visit: (element: Element) => void): void {
    forEachElement(this.collection, this.loop.keyName !== undefined, (key, value) => visit({ key, value }));
  }

  bindingsOf({ key, value }: Element): Binding {
    const { loop, secret } = this;
    const outer =
      loop.keyName === undefined ? this.outer : { name: loop.keyName, value: key, secret, outer: this.outer };
    return { name: loop.valueName, value, secret, outer };
  }

  private require(value: Value, type: Type, role: string, source: Expression): Value | undefined {
    const summary = `Invalid ${role} in a for expression`;
    if (value.kind !== "null") return this.run.convert(value, type, summary, `The ${role}`, source);
    this.run.fail(summary, `The ${role} is null.`, source.range, source);
    return undefined;
  }

  /** Evaluates a condition or a key. If it is unknown or wrong the whole result is unknown, and one error is enough. */
  private control(source: Expression, type: Type, role: string): Value | undefined {
    const given = valueOf(this.run, source);
    this.marks = mergeMarks(this.marks, given.marks);
    if (given.kind === type.kind) return given;
    const before = this.run.failures.length;
    const unchecked = given.kind === "unknown" && (type === stringType || !this.loop.key);
    const value = unchecked ? undefined : this.require(given, type, role, source);
    if (value && value.kind !== "unknown") return value;
    if (!this.known) this.run.failures.length = before;
    this.known = false;
    return undefined;
  }

  private each(visit: () => void): void {
    const { run, loop } = this;
    const { condition } = loop;
    (candidates(run, loop, this.collection, this, valueOf) ?? this).forEach((element) => {
      run.bindings = this.bindingsOf(element);
      const included = condition && this.control(condition, boolType, "condition");
      if (!condition || (included?.kind === "bool" && included.value)) visit();
    });
  }

  private tuple(): Value {
    const items: Value[] = [];
    this.each(() => items.push(valueOf(this.run, this.loop.value)));
    return tupleValue(items);
  }

  private object(keySource: Expression): Value {
    const { run, loop } = this;
    const entries = new Map<string, Value>();
    const groups = new Map<string, Value[]>();
    this.each(() => {
      const key = this.control(keySource, stringType, "key");
      if (key?.kind !== "string") return;
      const value = valueOf(run, loop.value);
      if (loop.group) {
        const group = groups.get(key.value);
        if (group) group.push(value);
        else groups.set(key.value, [value]);
      } else if (!entries.has(key.value)) entries.set(key.value, value);
      else {
        const which = run.mayShow(key) ? `the key ${quoteString(key.value)}` : "the same key";
        run.fail(
          "Duplicate object key",
          `Two elements give ${which}. To gather them in a list, write "..." after the value.`,
          keySource.range,
          keySource,
        );
      }
    });
    groups.forEach((items, key) => entries.set(key, tupleValue(items)));
    return objectValue(entries);
  }
}
