import type { SourceRange } from "@yuba/diagnostics";
import type { Value } from "@yuba/values";
import type { FunctionDefinition } from "./function.js";

/** An object that is built only as far as an expression reaches into it. */
export interface Namespace {
  readonly kind: "namespace";
  /**
   * One attribute (the key is a string) or element (the key is known, unmarked and not null).
   * After `undefined`, evaluation takes the same step on `whole()`, which gives the usual errors.
   */
  step(key: Value, range: SourceRange): Value | Namespace | undefined;
  whole(): Value;
}

/** What names mean. A scope or a namespace may throw a `DiagnosticError` to fail the reference with its own words. */
export interface Scope {
  variable(name: string, range: SourceRange): Value | Namespace | undefined;
  function(name: string): FunctionDefinition | undefined;
  /** For suggestions only. */
  variableNames?(): Iterable<string>;
  functionNames?(): Iterable<string>;
  /** Some variable came out of a secret without its mark, so no error may quote any value. */
  readonly secret?: boolean;
}

type Table<T> = ReadonlyMap<string, T> | Readonly<Record<string, T>>;

/** The tables of a scope. */
export interface ScopeOptions {
  readonly variables?: Table<Value | Namespace>;
  readonly functions?: Table<FunctionDefinition>;
  /** Answers for the names that the tables lack. */
  readonly parent?: Scope;
  readonly secret?: boolean;
}

/** A scope that looks names up in fixed tables. */
export function createScope({ variables = {}, functions = {}, parent, secret }: ScopeOptions = {}): Scope {
  const [values, definitions] = [asMap(variables), asMap(functions)];
  return {
    variable: (name, range) => values.get(name) ?? parent?.variable(name, range),
    function: (name) => definitions.get(name) ?? parent?.function(name),
    variableNames: () => [...values.keys(), ...(parent?.variableNames?.() ?? [])],
    functionNames: () => [...definitions.keys(), ...(parent?.functionNames?.() ?? [])],
    secret: secret === true || parent?.secret === true,
  };
}

function asMap<T>(table: Table<T>): ReadonlyMap<string, T> {
  return Symbol.iterator in table ? table : new Map(Object.entries(table));
}
