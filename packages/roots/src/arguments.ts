// An option that went unheard could destroy everything, so none is passed over. The engines check those that are theirs.
import { DiagnosticError, didYouMean, errorOf } from "@yuba/diagnostics";
import * as v from "valibot";
import type { RunOptions } from "@yuba/engine";
import type { RootsApplyOptions, RootsOptions, RootsPlanOptions } from "./model.js";

type Members<T> = { readonly [Name in keyof T]-?: v.GenericSchema };

export const invalidCall = (detail: string): DiagnosticError =>
  new DiagnosticError(errorOf("invalid-call", "Invalid call", detail));

const theirs = v.optional(v.unknown());
const flag = v.optional(v.boolean());
const callback = v.optional(v.function());

export const ROOTS: Members<RootsOptions> = {
  directory: v.pipe(v.string(), v.nonEmpty("must not be empty")),
  roots: v.optional(v.pipe(v.array(v.string()), v.nonEmpty("must name a root. To take in all, leave it out"))),
  askVariable: callback,
  onEvent: callback,
  variables: theirs,
  variableSources: v.optional(v.array(v.looseObject({ kind: v.string() }))),
  providers: theirs,
  workspace: theirs,
  env: theirs,
  homeDirectory: theirs,
  log: theirs,
  providerLog: theirs,
  trace: theirs,
};

export const RUN: Members<RunOptions> = {
  parallelism: v.optional(v.pipe(v.number(), v.integer("must be a whole number"), v.minValue(1, "must be 1 or more"))),
  signal: v.optional(v.instance(AbortSignal)),
  providerParallelism: theirs,
  lock: theirs,
  lockTimeoutMs: theirs,
};
export const PLAN: Members<RootsPlanOptions> = {
  ...RUN,
  mode: theirs,
  refresh: theirs,
  order: theirs,
  allowDeferral: flag,
};
export const APPLY: Members<RootsApplyOptions> = { ...PLAN, approve: callback, attended: flag, converge: flag };

/** The error never quotes what was given, since it may be a secret. */
export function checked<T>(members: Members<T>, given: T): T {
  const { issues } = v.safeParse(v.strictObject(members), given, {
    message: ({ expected, input }) =>
      expected === "never"
        ? `is not an option.${didYouMean(String(input), Object.keys(members))} Leave it out`
        : `must be ${expected}`,
  });
  if (!issues) return given;
  throw invalidCall(
    issues.map((issue) => `${["options", v.getDotPath(issue)].filter(Boolean).join(".")} ${issue.message}.`).join("\n"),
  );
}
