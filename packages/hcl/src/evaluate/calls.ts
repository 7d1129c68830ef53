import { didYouMean, type Diagnostic, type Result, type SourceRange } from "@yuba/diagnostics";
import { isSequence, withMarks, type Value } from "@yuba/values";
import { UNKNOWN } from "../constants.js";
import type { Expression, ExpressionOf } from "../expression.js";
import { valueOf } from "./evaluate.js";
import { detailOf, type Evaluation, type Failure } from "./evaluation.js";
import { FunctionError, type FunctionDefinition } from "./function.js";
import { arityProblem, invoke, parameterAt } from "./invoke.js";
import { reuseStep } from "./reuse.js";
import { aType } from "./wording.js";

type Call = ExpressionOf<"call">;

const INVALID_ARGUMENT = "Invalid function argument";

export function evaluateCall(run: Evaluation, call: Call): Value {
  const definition = findFunction(run, call);
  const sources = definition && (call.expandLast ? expandLast(run, call.arguments) : call.arguments);
  if (!definition || !sources) return UNKNOWN;
  const problem = arityProblem(definition, sources.length);
  if (problem) {
    const extra = sources[definition.parameters.length];
    const subject = extra?.range ?? { ...call.range, start: call.range.end - 1 };
    const summary = extra ? "Too many arguments" : "Too few arguments";
    return run.add(
      { severity: "error", code: "invalid-input", summary, subject, context: call.range },
      `${call.name} ${problem}.`,
    );
  }
  try {
    if (definition.callUnevaluated) {
      return definition.callUnevaluated(
        sources.map((expression) => ({ expression, evaluate: () => attempt(run, expression) })),
      );
    }
    const before = run.failures.length;
    const args = sources.map((source, index) => {
      const { type, name } = parameterAt(definition, index);
      const value = valueOf(run, source);
      if (type.kind === "dynamic" || type === value.type) return value;
      return run.convert(value, type, INVALID_ARGUMENT, `The "${name}" argument of ${call.name}`, source) ?? UNKNOWN;
    });
    if (run.failures.length > before) return UNKNOWN;
    if (!definition.pure || call.expandLast) return invoke(definition, args, run.secret);
    return reuseStep(run, call, args, () => invoke(definition, args, run.secret), [definition], definition);
  } catch (thrown) {
    if (!(thrown instanceof FunctionError)) throw thrown;
    const { argument = -1, message, diagnostics } = thrown;
    const source = sources[argument];
    const reason = message.replace(/\.$/, "");
    if (source)
      run.fail(
        INVALID_ARGUMENT,
        `The "${parameterAt(definition, argument).name}" argument of ${call.name} is not suitable: ${reason}.`,
        source.range,
        call,
      );
    else run.fail("Function failed", `${call.name} failed: ${reason}.`, call.range, call);
    for (const diagnostic of diagnostics) run.add(diagnostic, diagnostic.detail);
    return UNKNOWN;
  }
}

function findFunction(run: Evaluation, { name, nameRange }: Call): FunctionDefinition | undefined {
  const { scope } = run;
  if (!scope) {
    run.fail("No function can be called here", "Only a constant value can be used here.", nameRange);
    return undefined;
  }
  try {
    const definition = scope.function(name);
    if (definition) return definition;
    const detail = (): string => `No function is named "${name}".${didYouMean(name, scope.functionNames?.() ?? [])}`;
    run.add({ severity: "error", summary: "Unknown function", subject: nameRange, code: "unknown-function" }, detail);
  } catch (thrown) {
    run.adopt(thrown, nameRange);
  }
  return undefined;
}

/** The arguments with the last one's elements in its place; nothing if those are not known. */
function expandLast(run: Evaluation, sources: readonly Expression[]): Expression[] | undefined {
  const last = sources.at(-1)!;
  const { range } = last;
  const before = run.failures.length;
  const value = valueOf(run, last);
  if (run.failures.length > before) return undefined;
  if (isSequence(value)) {
    return sources
      .slice(0, -1)
      .concat(value.items.map((item) => ({ kind: "literal", value: withMarks(item, value.marks), range })));
  }
  if (value.kind !== "unknown" || !["dynamic", "list", "set", "tuple"].includes(value.type.kind)) {
    run.fail(
      INVALID_ARGUMENT,
      `"..." expands a list, set or tuple, but this is ${value.kind === "null" ? "null" : aType(value.type)}.`,
      range,
      last,
    );
  }
  return undefined;
}

/** Evaluates an argument of `try` or `can`, whose errors are theirs to judge and are seldom read. */
function attempt(run: Evaluation, expression: Expression): Result<Value> {
  const before = run.failures.length;
  const value = valueOf(run, expression);
  if (run.failures.length === before) return { value, diagnostics: [] };
  const diagnostics = run.failures.splice(before).map((failure) => new UnreadDiagnostic(failure));
  return { value: UNKNOWN, diagnostics };
}

/** Works out its detail only if that is read. */
class UnreadDiagnostic implements Diagnostic {
  readonly severity: Diagnostic["severity"];
  readonly summary: string;
  readonly subject: SourceRange | undefined;
  readonly code: Diagnostic["code"];
  readonly #failure: Failure;

  constructor(failure: Failure) {
    ({ severity: this.severity, summary: this.summary, subject: this.subject, code: this.code } = failure.diagnostic);
    this.#failure = failure;
  }

  get detail(): string {
    return detailOf(this.#failure);
  }
}
