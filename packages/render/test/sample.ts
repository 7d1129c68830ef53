import { BUILTIN_PROVIDER, parseAddress } from "@yuba/addresses";
import { schemaKey, type Plan, type ResourceChange } from "@yuba/plans";
import { defineBlock, type BlockDefinition } from "@yuba/providers";
import { emptyState } from "@yuba/state";
import { dynamicType, fromPlain, mark, transform, unknownValue, type Plain, type Value } from "@yuba/values";

export const at = (text: string) => parseAddress(text).value!;
export const provider = { module: [], source: BUILTIN_PROVIDER };
export const path = (...names: string[]) => names.map((name) => ({ kind: "attribute", name }) as const);

/** The string "?" stands for an unknown value, and one that starts with "!" is sensitive. */
export function value(plain: Plain): Value {
  return transform(fromPlain(plain), (one) => {
    if (one.kind !== "string") return one;
    if (one.value === "?") return unknownValue();
    return one.value.startsWith("!") ? mark(fromPlain(one.value.slice(1)), "sensitive") : one;
  });
}

export const schemaOf = (block: BlockDefinition) => ({ version: 0, block: defineBlock(block) });

export const schemas = new Map([
  [
    schemaKey(BUILTIN_PROVIDER, { mode: "managed", type: "thing" }),
    schemaOf({ attributes: { id: dynamicType, a: dynamicType, b: dynamicType } }),
  ],
]);

export function change(
  address: string,
  action: ResourceChange["action"],
  before: Plain = null,
  after: Plain = null,
  more: Partial<ResourceChange> = {},
): ResourceChange {
  return {
    address: at(address),
    provider,
    action,
    before: value(before),
    after: value(after),
    replacePaths: [],
    ...more,
  };
}

export function plan(more: Partial<Plan> = {}): Plan {
  return {
    mode: "normal",
    changes: [],
    drift: [],
    outputs: [],
    deferred: [],
    checks: [],
    relevantAttributes: [],
    priorState: emptyState,
    refreshChangedState: false,
    graph: { operations: [] },
    schemas,
    variables: new Map(),
    ephemeralVariables: [],
    targets: [],
    excludes: [],
    timestamp: "2030-01-02T03:04:05Z",
    errored: false,
    ...more,
  };
}
