import { DiagnosticError, error } from "@yuba/diagnostics";
import type { Cause } from "@yuba/engine";
import { changedOutputs } from "./foresight.js";
import type { RootCause, RootPlan } from "./model.js";
import { pathFrom } from "./report.js";

const MOST_ROOTS_DEEP = 20;

/** Each root's own chains, continued in another root wherever they end at a data source that reads it. */
export async function traceAcross(roots: readonly RootPlan[], asked: string): Promise<RootCause[]> {
  const byName = new Map(roots.map((part) => [part.name, part]));
  let told = new Set<string>();

  const outputsOf = async (part: RootPlan, only: string | undefined, depth: number): Promise<RootCause[]> => {
    const causes: RootCause[] = [];
    for (const name of changedOutputs(part.proposal.plan).filter((one) => (only ?? one) === one)) {
      const cause = (await part.proposal.why(`output.${name}`))[0]!;
      const key = `${part.name}:output.${name}`;
      const cut = told.has(key) ? "see above" : depth > MOST_ROOTS_DEEP && "ask about it for more";
      told.add(key);
      causes.push(await placed(part, cut ? { ...cause, text: `${cause.text} (${cut})`, because: [] } : cause, depth));
    }
    return causes;
  };

  /** A data source changes with any of its outputs, but one that stays as it is causes nothing. */
  const isIdle = (part: RootPlan, { address = "", output }: Cause): boolean => {
    const plan = byName.get(part.links.get(address) ?? "")?.proposal.plan;
    const changed = plan ? changedOutputs(plan) : [];
    return output !== undefined && changed.length > 0 && !changed.includes(output);
  };

  const placed = async (part: RootPlan, cause: Cause, depth: number): Promise<RootCause> => {
    const { location, address = "", output } = cause;
    const source = byName.get(part.links.get(address) ?? "");
    const because: RootCause[] = [];
    if (source) because.push(...(await outputsOf(source, output, depth + 1)));
    if (because.length === 0)
      for (const one of cause.because) if (!isIdle(part, one)) because.push(await placed(part, one, depth));
    return {
      ...cause,
      root: part.name,
      because,
      ...(location && { location: { ...location, filename: pathFrom(part.name, location.filename) } }),
    };
  };

  const named = roots.find(({ name }) => asked.startsWith(`${name}:`));
  const address = named ? asked.slice(named.name.length + 1) : asked;
  const chains: RootCause[] = [];
  const refusals: DiagnosticError[] = [];
  for (const part of named ? [named] : roots) {
    const causes = await part.proposal.why(address).catch((thrown: unknown) => {
      if (!(thrown instanceof DiagnosticError) || thrown.diagnostics[0]?.code !== "invalid-input") throw thrown;
      refusals.push(thrown);
      return [];
    });
    for (const cause of causes) {
      told = new Set();
      chains.push(await placed(part, cause, 0));
    }
  }
  if (chains.length > 0) return chains;
  // The longest has a hint, if any has.
  throw (
    refusals.sort((a, b) => b.message.length - a.message.length)[0] ??
    new DiagnosticError(error("Not in the plan", "The plan has no roots."))
  );
}
