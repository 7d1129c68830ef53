import type { ProviderSource } from "@yuba/addresses";
import type { Configuration } from "@yuba/config";
import { hasErrors, type Diagnostic } from "@yuba/diagnostics";
import { analyze, type Blueprint, type Settings } from "@yuba/evaluator";
import { ProviderPool } from "@yuba/lifecycle";
import { validate, type PlanInputs } from "@yuba/planning";
import type { ProviderSchema } from "@yuba/providers";
import { createProvisioners } from "@yuba/provisioners";
import type { Context } from "../request/context.js";
import type { Report } from "../request/outcome.js";
import type { Available } from "../providers/find.js";

/** A configuration with its providers at hand. */
export interface Prepared {
  readonly blueprint: Blueprint;
  readonly providers: ProviderPool;
  /** What validating has computed for the plan that follows it. */
  readonly fixedLocals: NonNullable<Settings["fixedLocals"]>;
  /** For a sandbox: what stands in for one instance's provider, and where named values are kept for later. */
  readonly override?: PlanInputs["override"];
  readonly remembered?: Settings["remembered"];
}

/** Whatever providers the work starts are closed when it ends. */
export async function withPool<T>({ factories }: Available, work: (pool: ProviderPool) => Promise<T>): Promise<T> {
  const pool = new ProviderPool({ factories });
  try {
    return await work(pool);
  } finally {
    await pool.closeAll();
  }
}

export async function loadSchemas(
  { inUse }: Available,
  pool: ProviderPool,
  live = false,
): Promise<ReadonlyMap<ProviderSource, ProviderSchema>> {
  return new Map(
    await Promise.all(inUse.map(async (source) => [source, await pool.schema(source, { live })] as const)),
  );
}

export function settingsFor(
  context: Context,
  phase: "plan" | "apply",
  variables: Settings["variables"],
  timestamp?: string,
): Settings {
  return {
    variables,
    functions: context.functions(phase === "apply" ? "call" : "unknown", timestamp),
    workspace: context.workspace(),
    cwd: context.cwd,
  };
}

/** Analyses a configuration, and unless told otherwise validates it. */
export function prepare(
  context: Context,
  report: Report,
  configuration: Configuration,
  available: Available,
  providers: ProviderPool,
  { validating = true } = {},
): Promise<Prepared> {
  const provisioners = createProvisioners({
    env: context.env,
    cwd: context.directory,
    trace: (run) => context.trace("local-exec", {}, run),
  });
  const fixedLocals: Prepared["fixedLocals"] = new Map();
  const attempt = async (live: boolean): Promise<{ blueprint: Blueprint; diagnostics: readonly Diagnostic[] }> => {
    const schemas = await loadSchemas(available, providers, live);
    const { value: blueprint, diagnostics } = analyze(configuration, { schemas, provisioners });
    if (!validating || hasErrors(diagnostics)) return { blueprint, diagnostics };
    const settings = { ...settingsFor(context, "plan", new Map()), fixedLocals };
    const found = await validate({ blueprint, providers, settings });
    // A schema can depend on the environment, so a cached one gets no one blamed.
    const doubtful = !live && hasErrors(found) && [...schemas.values()].some(({ cached }) => cached);
    return doubtful ? attempt(true) : { blueprint, diagnostics: found };
  };
  return context.trace(validating ? "Validate" : "Analyse", {}, async () => {
    const { blueprint, diagnostics } = await attempt(false);
    report.check(diagnostics);
    return { blueprint, providers, fixedLocals };
  });
}
