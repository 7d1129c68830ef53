import { formatResource, parseProviderAddress } from "@yuba/addresses";
import { diagnosticsOf, distinct, errorOf, hasErrors, warning, type Diagnostic, type Result } from "@yuba/diagnostics";
import { runGraph } from "@yuba/execgraph";
import type { EmptyResource, State } from "@yuba/state";
import { operationsOf } from "./operations.js";
import { Run, type ApplyInputs } from "./run.js";

/**
 * Does what a plan's graph says. It never rejects once it has begun: whatever goes wrong, the state that it gives
 * holds all that was done and all that was not reached, and the caller must save it.
 */
export async function applyPlan(inputs: ApplyInputs): Promise<Result<State>> {
  const { plan, providers, signal, recorder } = inputs;
  if (plan.errored) throw new Error("a plan that failed cannot be applied");
  if (plan.changes.some(({ action, recorded }) => /create|update/.test(action) && !recorded))
    throw new Error("a plan of format 1 must go through upgradePlan, from @yuba/planning, before it is applied");
  const halt = new AbortController();
  const run = new Run(inputs, halt);
  const interrupt = (): void => {
    halt.abort();
    void providers.stop();
  };
  if (signal?.aborted) halt.abort();
  signal?.addEventListener("abort", interrupt);

  let complete = false;
  try {
    const opened = plan.graph.operations.filter(({ kind }) => kind === "openProvider");
    const closing = providers.closeSpares(
      new Set(opened.map(({ subject }) => parseProviderAddress(subject)?.source ?? "")),
    );
    await Promise.all([recorder?.begin(plan.priorState), closing]);
    // An imported object is in the prior state already.
    for (const { address, importing, before } of plan.changes) {
      if (importing)
        run
          .begin({
            action: "import",
            address,
            id: importing.id === undefined ? undefined : { key: "id", value: importing.id },
          })
          .end(true, before);
    }
    complete = await runGraph(plan.graph, operationsOf(run), {
      signal: halt.signal,
      concurrency: widthOf(inputs),
      onError: (thrown) => run.report(diagnosticsOf(thrown)),
    });
  } catch (thrown) {
    run.report(diagnosticsOf(thrown));
  } finally {
    signal?.removeEventListener("abort", interrupt);
  }

  const { instances, outputs } = run.ledger;
  const checks = plan.mode === "refresh-only" ? plan.checks : run.checks.results();
  return {
    value: { instances, outputs, checks, ...(!complete && { emptyResources: emptyResources(run) }) },
    diagnostics: distinct([...run.diagnostics, ...closingWords(run, complete)]),
  };
}

const LEAST_WIDTH = 256;

/** Enough operations under way to fill every slot while results are synced. Waiting for one provider must not hold up another. */
function widthOf({ parallelism = 0, providerParallelism }: ApplyInputs): number | undefined {
  return providerParallelism?.size ? undefined : Math.max(LEAST_WIDTH, 4 * parallelism);
}

function emptyResources({ reached, attempted, ledger }: Run): EmptyResource[] {
  const held = new Set(Array.from(ledger.instances.values(), ({ address }) => formatResource(address)));
  return [...reached].flatMap(([name, resource]) => (held.has(name) || attempted.has(name) ? [] : resource));
}

function closingWords({ inputs: { plan, signal }, diagnostics }: Run, complete: boolean): Diagnostic[] {
  if (!complete && signal?.aborted)
    return [
      errorOf(
        "interrupted",
        "Apply was interrupted",
        "What had been done is in the state. Apply again to do the rest.",
      ),
    ];
  if (!complete && !hasErrors(diagnostics))
    return [...diagnosticsOf(new Error("an operation failed without saying why"))];
  if (plan.targets.length + plan.excludes.length === 0) return [];
  return [
    warning(
      "Only part of the configuration was applied",
      'The plan left out part of the configuration. Run "yuba plan" to see whether more is due.',
    ),
  ];
}
