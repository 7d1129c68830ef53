import { formatSubject, parseReference, type Subject } from "@yuba/addresses";
import { DiagnosticError, didYouMean, error, hasErrors } from "@yuba/diagnostics";
import type { Diagnostic, Result, SourceRange } from "@yuba/diagnostics";
import { evaluate, functionCalls, references } from "@yuba/hcl";
import type { Attribute, Expression, FunctionDefinition, Namespace, Scope, Traversal } from "@yuba/hcl";
import { mark, stringValue, unknownValue, type Value } from "@yuba/values";
import type { EarlyScope, Module, Variable } from "./model.js";
import { Report } from "./report.js";
import { finalVariableValue } from "./variables/final.js";

/** What the early scope knows of the world outside the configuration. */
export interface EarlyInputs {
  readonly functions: ReadonlyMap<string, FunctionDefinition>;
  readonly workspace: string;
  /** The value of `path.cwd`. */
  readonly cwd: string;
  /** The value that was given for a root variable, unconverted. Asked at most once, and only when it is needed. */
  variable(declaration: Variable): Result<Value | undefined>;
}

type Names = Pick<Module, "directory" | "variables" | "locals">;

const NAMESPACES = ["var", "local", "path", "terraform", "tofu"] as const;
const KNOWN_EARLY = "Only variables, locals, path and the workspace are known before planning starts.";
/** Past this many steps, the way from a setting to the cause of its failure is no longer spelt out. */
const LONGEST_TRAIL = 20;

const failure = (...diagnostics: Diagnostic[]): Result<Value> => ({ value: unknownValue(), diagnostics });

export class Early implements EarlyScope {
  readonly scope: Scope;
  readonly #module: Names;
  readonly #rootDirectory: string;
  readonly #inputs: EarlyInputs;
  readonly #variables = new Map<string, Result<Value>>();
  readonly #locals = new Map<string, Result<Value>>();

  constructor(module: Names, rootDirectory: string, inputs: EarlyInputs) {
    this.#module = module;
    this.#rootDirectory = rootDirectory;
    this.#inputs = inputs;
    this.scope = {
      variable: (name, range) => this.#namespace(name, range),
      function: (name) => inputs.functions.get(name),
      variableNames: () => NAMESPACES,
      functionNames: () => inputs.functions.keys(),
    };
  }

  evaluate(expression: Expression, purpose: string): Result<Value> {
    const report = new Report();
    report.add(this.check(references(expression), purpose, expression.range));
    for (const { name, range } of functionCalls(expression)) {
      if (!name.startsWith("provider::")) continue;
      report.error("Provider function used too early", `No provider is running yet when ${purpose} is needed.`, range);
    }
    return report.result(report.errors > 0 ? unknownValue() : report.take(evaluate(expression, this.scope)));
  }

  /** `needer` is where to say that a variable or local had no value; by default, at the reference. */
  check(traversals: readonly Traversal[], purpose: string, needer?: SourceRange): readonly Diagnostic[] {
    const report = new Report();
    for (const traversal of traversals) {
      const referent = report.take(parseReference(traversal));
      if (!referent) continue;
      const { subject, range } = referent;
      const { diagnostics } = this.#lookUp(subject, range, purpose);
      report.add(diagnostics);
      const causeIsElsewhere = hasErrors(diagnostics) && diagnostics[0]!.subject !== range;
      if (causeIsElsewhere && diagnostics.length < LONGEST_TRAIL) {
        const detail = `${formatSubject(subject)} has no value before planning starts, and ${purpose} needs it.`;
        report.error("Value not known early", detail, needer ?? range);
      }
    }
    return report.diagnostics;
  }

  /** A variable's early value, whatever its `const` says. */
  variable(variable: Variable): Result<Value> {
    let known = this.#variables.get(variable.name);
    if (!known) {
      const report = new Report();
      const given = report.take(this.#inputs.variable(variable));
      let value = report.errors > 0 ? unknownValue() : report.take(finalVariableValue(variable, given));
      if (variable.sensitive) value = mark(value, "sensitive");
      if (variable.ephemeral) value = mark(value, "ephemeral");
      this.#variables.set(variable.name, (known = report.result(value)));
    }
    return known;
  }

  #namespace(root: string, rootRange: SourceRange): Namespace {
    const kind = NAMESPACES.find((name) => name === root);
    if (!kind) {
      throw new DiagnosticError(
        error("Value not known early", `"${root}" cannot be used here. ${KNOWN_EARLY}`, rootRange),
      );
    }
    return {
      kind: "namespace",
      step: (key, { end }) => {
        if (key.kind !== "string") return undefined;
        const { value, diagnostics } = this.#lookUp({ kind, name: key.value }, { ...rootRange, end }, "this setting");
        if (hasErrors(diagnostics)) throw new DiagnosticError(diagnostics);
        return value;
      },
      whole() {
        throw new DiagnosticError(error("Invalid reference", `Follow "${root}" with a name: ${root}.NAME.`, rootRange));
      },
    };
  }

  #lookUp(subject: Subject, range: SourceRange, purpose: string): Result<Value> {
    const refuse = (summary: string, detail: string): Result<Value> => failure(error(summary, detail, range));
    const missing = (summary: string, name: string, names: Iterable<string>): Result<Value> =>
      refuse(summary, `There is no ${formatSubject(subject)}.${didYouMean(name, names)}`);
    const text = (value: string): Result<Value> => ({ value: stringValue(value), diagnostics: [] });
    const { variables, locals, directory } = this.#module;
    if (subject.kind === "var") {
      const variable = variables.get(subject.name);
      if (!variable) return missing("Undeclared variable", subject.name, variables.keys());
      if (variable.const !== false) return this.variable(variable);
      return refuse("Value not known early", `var.${subject.name} sets "const = false", so ${purpose} cannot use it.`);
    }
    if (subject.kind === "local") {
      const local = locals.get(subject.name);
      return local ? this.#local(local) : missing("Undeclared local value", subject.name, locals.keys());
    }
    if (subject.kind === "path") {
      const paths = new Map(Object.entries({ module: directory, root: this.#rootDirectory, cwd: this.#inputs.cwd }));
      const path = paths.get(subject.name);
      return path === undefined ? missing("No such path", subject.name, paths.keys()) : text(path);
    }
    if ((subject.kind === "terraform" || subject.kind === "tofu") && subject.name !== "applying") {
      if (subject.name === "workspace") return text(this.#inputs.workspace);
      return missing(`No such attribute of "${subject.kind}"`, subject.name, ["workspace"]);
    }
    return refuse("Value not known early", `${formatSubject(subject)} cannot be used in ${purpose}. ${KNOWN_EARLY}`);
  }

  /** Works from the deepest local outwards, with a stack of its own, so that a long chain cannot overflow. */
  #local(wanted: Attribute): Result<Value> {
    const stack: { local: Attribute; needs: Attribute[] }[] = [];
    const enter = (local: Attribute): void => {
      if (this.#locals.has(local.name)) return;
      // Only a cycle reads this before the real result replaces it.
      const detail = `local.${local.name} depends on itself. Break the cycle.`;
      this.#locals.set(local.name, failure(error("Circular reference", detail, local.range)));
      const needs = references(local.expression).flatMap(({ root, steps: [step] }) =>
        root === "local" && step?.kind === "attribute" ? (this.#module.locals.get(step.name) ?? []) : [],
      );
      stack.push({ local, needs });
    };
    enter(wanted);
    for (let top = stack.at(-1); top; top = stack.at(-1)) {
      const next = top.needs.pop();
      if (next) enter(next);
      else this.#locals.set(stack.pop()!.local.name, this.evaluate(top.local.expression, `local.${top.local.name}`));
    }
    return this.#locals.get(wanted.name)!;
  }
}
