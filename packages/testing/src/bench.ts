import { applyPlan } from "@yuba/applying";
import { DiagnosticError, type Diagnostic, type Result } from "@yuba/diagnostics";
import type { TestBed } from "@yuba/engine";
import type { Blueprint, Settings } from "@yuba/evaluator";
import { ProviderPool } from "@yuba/lifecycle";
import { createPlan, type PlanOptions } from "@yuba/planning";
import type { Plan } from "@yuba/plans";
import type { State } from "@yuba/state";
import type { Value } from "@yuba/values";
import type { Sandbox } from "./sandbox.js";
import { StandIns, type Subject } from "./subject.js";

/** A subject with its providers at hand. */
export interface Bench {
  readonly subject: Subject;
  readonly blueprint: Blueprint;
  readonly providers: ProviderPool;
  plan(options: PlanOptions): Promise<Result<Plan | undefined> & { readonly settings: Settings }>;
  /** The sandbox keeps whatever comes of it. */
  apply(plan: Plan): Promise<Result<State> & { readonly settings: Settings }>;
}

/** Lends a subject out, and closes its providers afterwards. Given a place for `warnings`, it first validates it. */
export async function atBench<T>(
  bed: TestBed,
  subject: Subject,
  sandbox: Sandbox,
  warnings: Diagnostic[] | undefined,
  work: (bench: Bench) => Promise<T>,
): Promise<T> {
  const standIns = new StandIns(subject);
  const providers = new ProviderPool({ factories: bed.factories, substitute: standIns.substitute });
  try {
    const prepared = await bed.prepare(subject.configuration, sandbox.state, providers, {
      validating: Boolean(warnings),
    });
    if (!prepared.ok) throw new DiagnosticError(prepared.diagnostics);
    warnings?.push(...prepared.diagnostics);
    const blueprint = prepared.value;
    standIns.schemas = blueprint.schemas;
    const inputs = { blueprint, providers, override: standIns.override, log: bed.log };
    const settingsFor = (phase: "plan" | "apply", mode: Plan["mode"] | undefined, timestamp: string): Settings => ({
      ...bed.settings(phase, subject.variables.given, timestamp),
      // A destroy evaluates twice, and has no assertions to serve.
      remembered: mode === "destroy" ? undefined : new Map<string, Value>(),
    });
    return await work({
      subject,
      blueprint,
      providers,
      async plan(options) {
        const timestamp = new Date().toISOString().replace(/\.\d+Z$/, "Z");
        const settings = settingsFor("plan", options.mode, timestamp);
        const planned = await createPlan({ ...inputs, settings, timestamp, state: sandbox.state }, options);
        await providers.closeAll();
        return { ...planned, settings };
      },
      async apply(plan) {
        const settings = settingsFor("apply", plan.mode, plan.timestamp);
        const applied = await sandbox.change(subject, standIns.served, (recorder) =>
          applyPlan({ ...inputs, settings, plan, recorder }),
        );
        return { ...applied, settings };
      },
    });
  } finally {
    await providers.closeAll();
  }
}
