import { markCopiedSecrets } from "@yuba/builtin";
import type { Diagnostic } from "@yuba/diagnostics";
import { Evaluator, type Instance, type Resolution, type Settings } from "@yuba/evaluator";
import { typeFunction } from "@yuba/functions";
import { parseExpression } from "@yuba/hcl";
import { fromStored } from "@yuba/lifecycle";
import { emptyState, type State } from "@yuba/state";
import { mark, unknownValue, type Value } from "@yuba/values";
import type { Context } from "../request/context.js";
import { loadWorking } from "./load.js";
import { outcomeOf, type Outcome, type Report } from "../request/outcome.js";
import { findProviders } from "../providers/find.js";
import { storageOf, withSession, type LockingOptions } from "../storage/session.js";
import { givenVariables } from "./variables.js";
import { graphOf, outline, type ReferenceGraph } from "./graph.js";
import { loadSchemas, prepare, settingsFor, withPool, type Prepared } from "./prepare.js";

/** Evaluates expressions in the root module, against the stored state. What the state lacks is unknown. */
export interface Inspector {
  evaluate(expression: string): Promise<Outcome<Value>>;
  /** What an expression can start with: `var.size`, `aws_vpc.main`, `upper(`. */
  readonly names: readonly string[];
}

export async function withInspector<T>(
  context: Context,
  report: Report,
  options: LockingOptions,
  use: (inspector: Inspector) => Promise<T>,
): Promise<T> {
  const { configuration } = await loadWorking(context, report);
  const variables = await givenVariables(context, report, configuration.module, () => false);
  for (const { name, default: fallback } of configuration.module.variables.values()) {
    if (!fallback && !variables.has(name)) variables.set(name, { value: unknownValue() });
  }
  const storage = await storageOf(context, report, configuration.module);
  return withSession(context, report, storage, options, async ({ snapshot }) => {
    const available = await findProviders(context, report, configuration, snapshot?.state, storage.encryption);
    return withPool(available, async (pool) => {
      const prepared = await prepare(context, report, configuration, available, pool, { validating: false });
      const settings = settingsFor(context, "apply", variables);
      return use(
        inspectorOf(
          prepared,
          { ...settings, functions: new Map(settings.functions).set("type", typeFunction) },
          snapshot?.state ?? emptyState,
        ),
      );
    });
  });
}

function inspectorOf({ blueprint, providers }: Prepared, settings: Settings, state: State): Inspector {
  const evaluate = (text: string, shown: (type: string, object: Value) => Value): Promise<Outcome<Value>> =>
    outcomeOf(async (report) => {
      // An evaluator reports each mistake only once, so every expression gets its own.
      const host = {
        resolve({ name, address, declaration: { schema } }: Instance): Resolution {
          const stored = state.instances.get(name)?.current;
          return { value: stored && schema ? shown(address.type, fromStored(stored, schema)) : unknownValue() };
        },
        report: (found: readonly Diagnostic[]) => report.add(found),
        provider: async ({ source }: { source: string }) => providers.unconfigured(source),
      };
      const evaluator = new Evaluator({
        blueprint,
        settings,
        host,
        phase: "plan",
        unknownKeys: "unknown",
        conditions: "skip",
        existing: Array.from(state.instances.values(), ({ address }) => address),
      });
      return (await evaluator.evaluate(report.take(parseExpression(text, "<console-input>")))) ?? unknownValue();
    });
  const { inputs, locals, resources, children } = blueprint.root;
  const prefixed = (prefix: string, names: Iterable<string>): string[] => Array.from(names, (name) => prefix + name);
  return {
    names: [
      ...prefixed("var.", inputs.keys()),
      ...prefixed("local.", locals.keys()),
      ...prefixed("module.", children.keys()),
      ...resources.keys(),
      "path.module",
      "path.root",
      "path.cwd",
      "terraform.workspace",
      ...[...settings.functions.keys()].filter((name) => !name.includes("::")).map((name) => `${name}(`),
    ],
    async evaluate(text) {
      const hidden = await evaluate(text, markCopiedSecrets);
      if (hidden.ok) return hidden;
      // The configuration may use a copied secret where no sensitive value is allowed, as in for_each.
      const plain = await evaluate(text, (_, object) => object);
      return plain.ok ? { ...plain, value: mark(plain.value, "sensitive") } : hidden;
    },
  };
}

export async function referenceGraph(context: Context, report: Report): Promise<ReferenceGraph> {
  const { configuration } = await loadWorking(context, report);
  const available = await findProviders(context, report, configuration, undefined);
  const { value, diagnostics } = outline(
    configuration,
    await withPool(available, (pool) => loadSchemas(available, pool)),
  );
  report.add(diagnostics);
  return graphOf(value);
}
