import { finalVariableValue, type GivenVariable, type Output } from "@yuba/config";
import { error, warningOf, type Diagnostic } from "@yuba/diagnostics";
import { applyDefaults, type Expression } from "@yuba/hcl";
import {
  containsMark,
  convert,
  formatPath,
  mark,
  unknownValue,
  withoutOptional,
  type Mark,
  type Value,
} from "@yuba/values";
import type {
  CheckDeclaration,
  InputDeclaration,
  LocalDeclaration,
  OutputDeclaration,
  ValidationDeclaration,
} from "./blueprint/declarations.js";
import type { Cell, Evaluated } from "./cell.js";
import { checkConditions } from "./conditions.js";
import { join, NOTHING } from "./dependency.js";
import { evaluateFixed, mayBeFixed } from "./fixed-locals.js";
import { Frame } from "./frame.js";
import { gather } from "./gather.js";
import type { ModuleInstance } from "./module-instance.js";
import { markedAsDeclared } from "./namespaces.js";

export type Named = InputDeclaration | ValidationDeclaration | LocalDeclaration | OutputDeclaration | CheckDeclaration;

/** A variable, local, output or check block in one module instance, computed once. */
export function valueCell(module: ModuleInstance, declaration: Named): Cell<Evaluated> {
  let cell = module.values.get(declaration);
  if (!cell) module.values.set(declaration, (cell = module.run.cell(() => compute(module, declaration))));
  return cell;
}

async function compute(module: ModuleInstance, declaration: Named): Promise<Evaluated | undefined> {
  const waited = await module.run.writers?.waitFor(declaration);
  if (declaration.kind === "input") return computeInput(module, declaration);
  const input = declaration.kind === "validation" ? await valueCell(module, declaration.input).ready : undefined;
  if (declaration.kind === "validation" && !input) return undefined;

  const { checks, host } = module.run.options;
  const frame = new Frame(module, declaration.kind === "validation" ? { validated: declaration.input } : undefined);
  const gathered = await gather(declaration.uses, frame);
  if (!gathered) return undefined;
  const after = input ? join([input.after, gathered]) : gathered;
  // A check is made when the apply is over, whatever it refers to.
  if (declaration.kind !== "check") frame.after = after;
  if (declaration.kind === "local") {
    const { fixedLocals } = module.run.options.settings;
    // In a module that waits for something, a file may have been rewritten by then.
    const value = await (fixedLocals && after === NOTHING && !waited && mayBeFixed(declaration, fixedLocals)
      ? evaluateFixed(module, declaration, fixedLocals)
      : evaluateOnce(frame, declaration, declaration.expression));
    return value && { value, after };
  }

  const object = module.addressOf(declaration);
  checks?.declare(declaration, [object]);
  const value =
    declaration.kind === "output"
      ? await computeOutput(frame, declaration, object)
      : declaration.kind === "check"
        ? await assertCheck(frame, declaration, object)
        : (await validateVariable(frame, declaration, object)) && input!.value;
  if (!value) return undefined;
  host.evaluated?.({ declaration, module: module.address, address: object, value, after });
  return { value, after };
}

function evaluateOnce(frame: Frame, declaration: Named, expression: Expression): Promise<Value | undefined> {
  const { remembered } = frame.module.run.options.settings;
  if (!remembered) return frame.evaluate(expression);
  const address = frame.module.addressOf(declaration);
  if (remembered.has(address)) return Promise.resolve(remembered.get(address));
  return frame.evaluate(expression).then((value) => value && remembered.set(address, value).get(address));
}

async function computeInput(
  module: ModuleInstance,
  { variable, argument, uses }: InputDeclaration,
): Promise<Evaluated | undefined> {
  const { run, parent } = module;
  const { settings, phase } = run.options;
  let { after } = module;
  let given: GivenVariable | undefined = parent ? undefined : settings.variables.get(variable.name);
  // A call that lacks a required argument is reported with the call.
  if (run.validating && !(parent && variable.default)) given = { value: unknownValue(withoutOptional(variable.type)) };
  if (parent && argument) {
    const frame = new Frame(parent, { repeat: module.repeat });
    const gathered = await gather(uses, frame);
    if (!gathered) return undefined;
    after = join([after, gathered]);
    frame.after = after;
    const value = await frame.evaluate(argument);
    if (!value) return undefined;
    given = { value, range: argument.range };
  }
  if (given && !variable.ephemeral && containsMark(given.value, "ephemeral")) {
    const detail = `This value is ephemeral, so variable "${variable.name}" must say "ephemeral = true" to take it.`;
    return run.fail(error("Variable is not ephemeral", detail, argument?.range ?? variable.range));
  }
  if (given && variable.deprecated && phase === "plan") {
    const detail = `Variable "${variable.name}" is deprecated:\n${variable.deprecated}`;
    const code = module.blueprint.remote ? "deprecated-remote" : "deprecated";
    run.report([warningOf(code, "Deprecated variable", detail, argument?.range ?? variable.range)]);
  }
  const { value, diagnostics } = finalVariableValue(variable, given?.value, given?.range);
  return run.report(diagnostics) ? { value: markedAsDeclared(value, variable), after } : undefined;
}

function validateVariable(frame: Frame, declaration: ValidationDeclaration, object: string): Promise<boolean> {
  const { variable, argument } = declaration.input;
  const subject = argument?.range ?? variable.range;
  return checkConditions(frame, {
    declaration,
    object,
    group: "validation",
    conditions: variable.validations,
    summary: "Invalid value for variable",
    severity: "error",
    subject,
  });
}

async function computeOutput(frame: Frame, declaration: OutputDeclaration, object: string): Promise<Value | undefined> {
  const { run, parent, blueprint } = frame.module;
  const { output } = declaration;
  const { conditions: severity = "error" } = run.options;
  const summary = "Output precondition failed";
  if (
    severity !== "skip" &&
    !(await checkConditions(frame, {
      declaration,
      object,
      group: "precondition",
      conditions: output.preconditions,
      summary,
      severity,
    }))
  ) {
    return undefined;
  }
  const given = await evaluateOnce(frame, declaration, output.value);
  const value = given && asDeclaredType(frame, output, given);
  if (!value || !run.report(outputMistakes(declaration, value, !parent))) return undefined;
  if (!parent) return value;
  if (!output.deprecated) return markedAsDeclared(value, output);
  const by = `module.${blueprint.configuration.path.at(-1)}.${output.name}`;
  const deprecation: Mark = { kind: "deprecated", by, message: output.deprecated };
  if (blueprint.remote) run.remoteDeprecations.add(deprecation);
  return mark(markedAsDeclared(value, output), deprecation);
}

function asDeclaredType(frame: Frame, output: Output, value: Value): Value | undefined {
  if (!output.type) return value;
  const converted = convert(applyDefaults(value, output.type.defaults), output.type.type);
  if (converted.ok) return converted.value;
  // The keys of a secret are secret too.
  const part = output.sensitive || output.ephemeral || value.containsMarks ? "" : formatPath(converted.path);
  const detail = `The value does not suit the type of output.${output.name}${part}: ${converted.message}.`;
  return frame.module.run.fail(error("Value does not suit the output", detail, output.value.range));
}

function outputMistakes({ output }: OutputDeclaration, value: Value, root: boolean): Diagnostic[] {
  if (root && output.ephemeral) {
    return [
      error(
        "Ephemeral root output",
        "A root module's outputs are stored in the state, so they cannot be ephemeral.",
        output.range,
      ),
    ];
  }
  if (!output.ephemeral && containsMark(value, "ephemeral")) {
    const remedy = root
      ? "Leave it out, or wrap the value in ephemeralasnull()."
      : 'Add "ephemeral = true" to the output.';
    return [
      error(
        "Output is not ephemeral",
        `Output "${output.name}" holds an ephemeral value. ${remedy}`,
        output.value.range,
      ),
    ];
  }
  if (root && !output.sensitive && containsMark(value, "sensitive")) {
    const detail = `Output "${output.name}" holds a sensitive value. If it is meant to, add "sensitive = true" to it.`;
    return [error("Output would show a secret", detail, output.range)];
  }
  return [];
}

async function assertCheck(frame: Frame, declaration: CheckDeclaration, object: string): Promise<Value | undefined> {
  // With its data source unread, there is nothing to assert on.
  if (frame.module.run.options.checks?.statusOf(declaration, object, "data") === "fail") return unknownValue();
  const checked = {
    declaration,
    object,
    group: "assertion",
    conditions: declaration.check.asserts,
    summary: "Check failed",
    severity: "warning",
  } as const;
  return (await checkConditions(frame, checked)) ? unknownValue() : undefined;
}
