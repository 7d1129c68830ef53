import type { CallAddress } from "@yuba/addresses";
import { mapInTurn } from "@yuba/dag";
import { distinct, error, hasErrors, type Diagnostic, type Result } from "@yuba/diagnostics";
import type { CallDeclaration } from "@yuba/evaluator";
import type { SlotOptions } from "@yuba/lifecycle";
import { objectValue, stringValue, tupleValue, type Value } from "@yuba/values";
import { planningOf, startFrom } from "../modes/start.js";
import { Walk } from "../modes/walk.js";
import type { PlanInputs } from "../options.js";
import { INTERRUPTED } from "../planner.js";
import { Adoption, type Listing } from "./adoption.js";
import { search, type Searched } from "./search.js";

/** How to run a query. */
export interface QueryOptions extends SlotOptions {
  /** Writes a resource block and an import block for each object that the state does not have. */
  readonly generateConfig?: boolean;
}

const WIDTH = 64;

/** Runs the root module's `list` blocks. Data sources that they refer to are read; resources are as the state has them. */
export async function runQuery(inputs: PlanInputs, options: QueryOptions = {}): Promise<Result<readonly Listing[]>> {
  const lists = inputs.blueprint.declarations.filter((one): one is CallDeclaration => one.kind === "list");
  if (lists.length === 0)
    return {
      value: [],
      diagnostics: [error("Nothing to query", "Put a list block in a file whose name ends in .tfquery.hcl.")],
    };
  const planning = planningOf(inputs, { ...options, generateConfig: undefined, mode: "refresh-only" }, lists);
  const listings: Listing[] = [];
  const walk = new Walk(planning, startFrom(planning, inputs.state.instances, true), "refresh", () => false);
  const stop = (): void => void inputs.providers.stop();
  options.signal?.addEventListener("abort", stop);
  const walked = await walk
    .run(async (scope) => {
      const adoption = new Adoption(scope);
      const results = new Map<string, Map<string, Value>>();
      const diagnostics: Diagnostic[] = [];
      for (const declaration of lists) {
        const { type, name, repetition } = declaration.call;
        const supplied = new Map([
          ["list", objectValue(Array.from(results, ([key, named]) => [key, objectValue(named)]))],
        ]);
        const addresses = await scope.evaluator.callAddresses(declaration, supplied);
        const found = await mapInTurn(addresses, WIDTH, (address) =>
          search(scope, declaration, address, supplied, options.generateConfig ?? false),
        );
        for (const one of found) diagnostics.push(...one.diagnostics);
        const done = found.flatMap(({ value }) => value ?? []);
        if (done.length < found.length || (!repetition && done.length === 0)) break;
        for (const listing of done) listings.push(adoption.adopt(declaration, listing));
        results.set(type, (results.get(type) ?? new Map()).set(name, collect(repetition?.kind, done)));
      }
      return diagnostics;
    })
    .finally(() => options.signal?.removeEventListener("abort", stop));
  const interrupted = options.signal?.aborted && !hasErrors(walked.diagnostics);
  return { value: listings, diagnostics: distinct([...walked.diagnostics, ...(interrupted ? [INTERRUPTED] : [])]) };
}

/** What `list.TYPE.NAME` is to other lists. */
function collect(repetition: string | undefined, listings: readonly Searched[]): Value {
  const entries = listings.map(({ address, objects }): [CallAddress["key"], Value] => {
    const data = objects.map(({ identity, displayName, value }) =>
      objectValue([
        ["identity", identity.value],
        ["display_name", stringValue(displayName)],
        ...(value ? [["state", value] as const] : []),
      ]),
    );
    return [address.key, objectValue([["data", tupleValue(data)]])];
  });
  if (repetition === "for_each") return objectValue(entries.map(([key, value]) => [String(key), value]));
  return repetition ? tupleValue(entries.map(([, value]) => value)) : entries[0]![1];
}
