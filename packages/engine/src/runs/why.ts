import { formatAddress, parseSelector } from "@yuba/addresses";
import { DiagnosticError, didYouMean, error } from "@yuba/diagnostics";
import type { Blueprint } from "@yuba/evaluator";
import { Explainer, type Cause } from "@yuba/planning";
import type { Plan, ResourceChange } from "@yuba/plans";

const changes = ({ action, importing, previousAddress }: ResourceChange): boolean =>
  (action !== "no-op" && action !== "open") || importing !== undefined || previousAddress !== undefined;

const withoutKeys = (address: string): string => address.replace(/\[("(?:[^"\\]|\\.)*"|[^\]]*)\]/g, "");

/** Answers any number of questions about one plan. */
export function tracerOf(plan: Plan, blueprint: Blueprint): (address: string) => Cause[] {
  const explainer = new Explainer(blueprint, plan);
  const byName = new Map<string, ResourceChange[]>();
  for (const change of plan.changes) {
    const name = formatAddress(change.address);
    byName.set(name, [...(byName.get(name) ?? []), change]);
  }

  const select = (text: string): readonly ResourceChange[] => {
    const { value: selector, diagnostics } = parseSelector(text);
    if (!selector) throw new DiagnosticError(diagnostics);
    const deferred = plan.deferred.some(({ address }) => withoutKeys(address) === withoutKeys(text));
    const found = plan.changes.filter(({ address }) => selector.contains(address));
    if (found.length > 0) return found;
    const hint = deferred ? " It is deferred to a later round." : didYouMean(text, byName.keys());
    throw new DiagnosticError(error("Not in the plan", `The plan says nothing of ${text}.${hint}`));
  };
  return (address) => {
    const output = plan.outputs.find(({ name }) => address === `output.${name}`);
    if (output) return [explainer.explainOutput(output)];
    const found = byName.get(address) ?? select(address);
    return (found.some(changes) ? found.filter(changes) : found).map((change) => explainer.explain(change));
  };
}
