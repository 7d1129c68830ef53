import type { Diagnostic, Result } from "@yuba/diagnostics";
import type { Type, Value } from "@yuba/values";
import type { Expression } from "../expression.js";

/** What a function takes in one position. */
export interface Parameter {
  readonly name: string;
  /** The argument is converted to this type first. */
  readonly type: Type;
  readonly description?: string;
  /** Without it, a null argument is an error. */
  readonly allowNull?: boolean;
  /** Without it, an unknown argument gives an unknown result with no call. Unknowns inside a known value do arrive. */
  readonly allowUnknown?: boolean;
  /** Without it, an argument whose type is not yet known gives an unknown result of unknown type. */
  readonly allowDynamic?: boolean;
  /** Without it, marks at any depth are taken off the argument and put on the result. */
  readonly allowMarked?: boolean;
}

/** An argument that the function evaluates itself, if and when it wants to. */
export interface UnevaluatedArgument {
  readonly expression: Expression;
  evaluate(): Result<Value>;
}

/** A function that expressions can call. */
export interface FunctionDefinition {
  readonly description?: string;
  readonly parameters: readonly Parameter[];
  readonly variadic?: Parameter;
  /** A function here also sees unknown arguments, and may throw a `FunctionError`. */
  readonly returnType: Type | ((args: readonly Value[]) => Type);
  /** Says what is certain of a result that is unknown, unmarked and of a known type: that it is not null, say. */
  readonly refineResult?: (unknown: Value) => Value;
  /** Its result depends on its arguments alone, so a costly call that is repeated may be made only once. */
  readonly pure?: boolean;
  /** For a function that reads files: a new form of it, which takes them to stay as they are and so can be pure. */
  settled?(): FunctionDefinition;
  call(args: readonly Value[], returnType: Type): Value;
  /** For `try`, `can` and `convert`: an expression calls this in place of `call`, after checking only the number of arguments. */
  callUnevaluated?(args: readonly UnevaluatedArgument[]): Value;
}

/** What a `FunctionError` says beside its message. */
export interface FunctionErrorOptions {
  /** The index of the argument at fault. */
  readonly argument?: number;
  /** Errors from other source that the function evaluated, reported after the call's own. */
  readonly diagnostics?: readonly Diagnostic[];
  /** The message quotes nothing of any argument, so it may be shown even when one is secret. */
  readonly safe?: boolean;
}

/** A user's mistake, thrown by a function. The message is a lower-case clause with no full stop. */
export class FunctionError extends Error {
  override readonly name: string = "FunctionError";
  readonly argument: number | undefined;
  readonly diagnostics: readonly Diagnostic[];
  readonly safe: boolean;

  constructor(message: string, { argument, diagnostics = [], safe = false }: FunctionErrorOptions = {}) {
    super(message);
    this.argument = argument;
    this.diagnostics = diagnostics;
    this.safe = safe;
  }
}
