import { posix } from "node:path";
import { DiagnosticError, didYouMean, error, type Diagnostic, type Result, type SourceRange } from "@yuba/diagnostics";
import { decodeText, evaluate, justAttributes, parse, parseExpression, partialContent } from "@yuba/hcl";
import type { Attribute } from "@yuba/hcl";
import { compareStrings, stringValue, unknownValue, type Value } from "@yuba/values";
import { schema } from "../blocks/reading.js";
import { reasonOf, type ModuleFiles } from "../files.js";
import type { Variable } from "../model.js";
import { Report } from "../report.js";
import { isSecret } from "./final.js";

/** One place that gives root variables their values. `name` is the variable's, without any `TF_VAR_`. */
export type VariableSource =
  | { readonly kind: "environment" | "flag"; readonly name: string; readonly text: string }
  | { readonly kind: "file"; readonly filename: string; readonly content: Uint8Array; readonly automatic: boolean }
  | { readonly kind: "value"; readonly name: string; readonly value: Value };

/** The value that won for a root variable, and where it was written. */
export interface GivenVariable {
  /** Not yet converted to the variable's type; unknown if it could not be read. */
  readonly value: Value;
  readonly range?: SourceRange;
}

type FileSource = Extract<VariableSource, { kind: "file" }>;
type Assignment = Exclude<VariableSource, FileSource> | { readonly kind: "file"; readonly attribute: Attribute };

/** The files that are read without being asked for, in their order. Throws a `DiagnosticError` if one is unreadable. */
export async function automaticVariableFiles(files: ModuleFiles, directory = "."): Promise<FileSource[]> {
  const unreadable = (path: string) => (cause: unknown) => {
    throw new DiagnosticError(error("Unreadable variables", `${path} cannot be read: ${reasonOf(cause)}.`));
  };
  const names = (await files.list(directory).catch(unreadable(directory))) ?? [];
  const chosen = [
    ...["terraform.tfvars", "terraform.tfvars.json"].filter((name) => names.includes(name)),
    ...names.filter((name) => /\.auto\.tfvars(\.json)?$/.test(name)).sort(compareStrings),
  ];
  return Promise.all(
    chosen.map(async (name) => {
      const filename = posix.join(directory, name);
      return {
        kind: "file",
        filename,
        content: await files.read(filename).catch(unreadable(filename)),
        automatic: true,
      };
    }),
  );
}

/** The value given for each declared variable that has one. Later sources win, and only the winner is evaluated.
 * The names in `elsewhere` are other configurations' variables, and a value for one is no mistake. */
export function resolveVariables(
  declared: ReadonlyMap<string, Variable>,
  sources: readonly VariableSource[],
  elsewhere?: ReadonlySet<string>,
): Result<Map<string, GivenVariable>> {
  const secrets = [...declared.values()].filter(isSecret).map(({ name }) => name);
  const report = new Report();
  const given = new Map<string, GivenVariable>();
  const strays: [string, Attribute][] = [];
  for (const [name, assignment] of report.take(assignments(sources))) {
    const variable = declared.get(name);
    if (variable) given.set(name, report.take(readAssignment(assignment, variable)));
    else if (elsewhere?.has(name)) continue;
    else if (assignment.kind === "file") strays.push([name, assignment.attribute]);
    else if (assignment.kind !== "environment") {
      const where = assignment.kind === "flag" ? " with -var" : "";
      const detail = `${JSON.stringify(name)} is given a value${where}, but the root module declares no such variable.`;
      report.error("Variable is not declared", detail + didYouMean(name, declared.keys()));
    }
  }
  warnOfStrays(strays, declared, report);
  const besideSecret = ({ subject }: Diagnostic): boolean => secrets.some((name) => subject?.file.text.includes(name));
  return { value: given, diagnostics: report.diagnostics.map((one) => (besideSecret(one) ? conceal(one) : one)) };
}

/** Serves `early.variable` from the same sources. Nothing is parsed until a variable is asked for. */
export function earlyVariables(sources: readonly VariableSource[]): (variable: Variable) => Result<Value | undefined> {
  let all: Result<ReadonlyMap<string, Assignment>> | undefined;
  return (variable) => {
    if (!all) {
      // Which of the other variables are secret is not known here.
      const { value, diagnostics } = assignments(sources);
      all = { value, diagnostics: diagnostics.map(conceal) };
    }
    const report = new Report();
    const assignment = report.take(all).get(variable.name);
    return report.result(assignment && report.take(readAssignment(assignment, variable)).value);
  };
}

function assignments(sources: readonly VariableSource[]): Result<ReadonlyMap<string, Assignment>> {
  const report = new Report();
  const latest = new Map<string, Assignment>();
  for (const source of sources) {
    if (source.kind !== "file") latest.set(source.name, source);
    else
      for (const attribute of readVariableFile(source, report)) latest.set(attribute.name, { kind: "file", attribute });
  }
  return report.result(latest);
}

const DECLARATIONS = schema({ blocks: { variable: ["name"] } });

function readVariableFile({ filename, content }: FileSource, report: Report): Iterable<Attribute> {
  // A name that tells nothing, such as that of a pipe, leaves the text to tell.
  const json =
    filename.endsWith(".json") || (!filename.endsWith(".tfvars") && /^\s*\{/.test(decodeText(content, filename).value));
  const body = report.take(parse(content, filename, { syntax: json ? "json" : "native" }));
  const declarations = partialContent(body, DECLARATIONS).value.blocks;
  for (const { labels, typeRange } of declarations) {
    const detail = `This file only gives values: write ${labels[0]} = VALUE here, and declare the variable in a .tf file.`;
    report.error("Variable declaration in a variables file", detail, typeRange);
  }
  return declarations.length > 0 ? [] : report.take(justAttributes(body)).values();
}

function readAssignment(assignment: Assignment, variable: Variable): Result<GivenVariable> {
  if (assignment.kind === "value") return { value: { value: assignment.value }, diagnostics: [] };
  if (assignment.kind !== "file" && variable.parsing === "literal") {
    return { value: { value: stringValue(assignment.text) }, diagnostics: [] };
  }
  const report = new Report();
  const expression =
    assignment.kind === "file"
      ? assignment.attribute.expression
      : report.takeSound(parseExpression(assignment.text, `<value for var.${variable.name}>`));
  const evaluated = expression && report.takeSound(evaluate(expression));
  const value = evaluated ?? unknownValue();
  const result = report.result({ value, ...(assignment.kind === "file" && expression && { range: expression.range }) });
  if (!isSecret(variable)) return result;
  const detail = `The value of var.${variable.name} is secret, so it is not shown. It must be a constant, with any text in quotes.`;
  return { ...result, diagnostics: result.diagnostics.map((one) => ({ ...conceal(one), detail })) };
}

/** Keeps a diagnostic's place and cause, but nothing that it quotes from the source. */
function conceal({ values, ...diagnostic }: Diagnostic): Diagnostic {
  const text = diagnostic.subject?.file.text ?? "";
  const hide = (quoted: string, inner: string): string => (inner.length > 1 && text.includes(inner) ? '"..."' : quoted);
  const scrub = (message: string): string => message.replace(/"([^"]*)"/g, hide);
  return { ...diagnostic, summary: scrub(diagnostic.summary), detail: scrub(diagnostic.detail), hideSource: true };
}

/** One file often serves several configurations, so only the first few are named. */
const STRAYS_NAMED = 2;

function warnOfStrays(
  strays: readonly [string, Attribute][],
  declared: ReadonlyMap<string, Variable>,
  report: Report,
): void {
  for (const [name, { range }] of strays.slice(0, STRAYS_NAMED)) {
    const detail = `${range.file.name} sets ${JSON.stringify(name)}, but the root module declares no such variable.`;
    report.warn("Variable is not declared", detail + didYouMean(name, declared.keys()));
  }
  const others = strays.length - STRAYS_NAMED;
  if (others > 0)
    report.warn("More variables are not declared", `Variables files set ${others} more that nothing declares.`);
}
