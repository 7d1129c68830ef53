import { BUILTIN_PROVIDER, parseAddress } from "@yuba/addresses";
import { defineBlock } from "@yuba/providers";
import { emptyState, type StoredObject } from "@yuba/state";
import * as v from "@yuba/values";
import { schemaKey, type Plan, type ResourceChange, type SavedPlan } from "../src/index.js";

export const at = (text: string) => parseAddress(text).value!;
export const provider = { module: [], source: BUILTIN_PROVIDER };
export const attribute = (name: string) => ({ kind: "attribute", name }) as const;

export const schemas = new Map([
  [
    schemaKey(BUILTIN_PROVIDER, { mode: "managed", type: "thing" }),
    {
      version: 2,
      block: defineBlock({
        attributes: { id: v.stringType, secret: { type: v.stringType, sensitive: true }, size: v.numberType },
      }),
    },
  ],
]);

export function change(address: string, action: ResourceChange["action"], more: Partial<ResourceChange> = {}) {
  const nothing = v.nullValue();
  return { address: at(address), provider, action, before: nothing, after: nothing, replacePaths: [], ...more };
}

export function stored(attributes: object, more: Partial<StoredObject> = {}): StoredObject {
  const usual = { tainted: false, schemaVersion: 2, sensitivePaths: [], dependencies: [], createBeforeDestroy: false };
  return { ...usual, attributes: JSON.stringify(attributes), ...more };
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

export function saved(content: Plan): SavedPlan {
  const backend = { type: "local", config: v.fromPlain({ path: "a.tfstate" }), workspace: "default" };
  return { plan: content, files: new Map(), modules: new Map(), providers: new Map(), backend };
}

const number = (text: string) => v.numberValue(v.parseNumber(text)!);
const secret = (value: v.Value) => v.mark(value, "sensitive");

/** It sets every field of format 1, whose fixture was written from it. */
export function formatOne(): SavedPlan {
  const before = v.objectValue([
    ["id", v.stringValue("a\n\u2028😀")],
    ["secret", secret(v.stringValue("hunter2"))],
    ["size", number("0.1")],
  ]);
  const after = v.objectValue([
    ["id", v.unknownValue(v.stringType, { notNull: true, prefix: "a-" })],
    ["secret", secret(v.nullValue(v.stringType))],
    ["size", v.unknownValue(v.numberType, { min: { value: v.toNum(1), inclusive: false } })],
  ]);
  const odd = v.tupleValue([
    v.mapValue([["__proto__", v.listValue([], v.boolType)]]),
    secret(v.setValue([number("12345678901234567890123"), v.numberValue(-0), v.numberValue(1.5)])),
    v.numberValue(Infinity),
    v.unknownValue(v.listType(v.stringType), { minLength: 1, maxLength: 3 }),
    v.unknownValue(),
    v.boolValue(false),
  ]);
  const address = at('module.m["k"].thing.a[0]');
  const aliased = { module: ["m"], source: BUILTIN_PROVIDER, alias: "east", key: "k" };
  const current = stored(
    { id: "a", secret: "hunter2", size: 1 },
    {
      tainted: true,
      sensitivePaths: [[attribute("id")]],
      private: new Uint8Array([0, 255]),
      dependencies: ["thing.b"],
      createBeforeDestroy: true,
      skipDestroy: true,
    },
  );
  const { attributes, ...flat } = stored({}, { schemaVersion: 0, flatAttributes: new Map([["id", "old"]]) });
  const checks = [
    {
      kind: "resource",
      address: "module.m.thing.a",
      status: "fail",
      objects: [{ address: 'module.m["k"].thing.a[0]', status: "fail", failures: ["Too small."] }],
    },
  ] as const;
  return {
    plan: plan({
      changes: [
        change('module.m["k"].thing.a[0]', "create-then-delete", {
          previousAddress: at("thing.a"),
          provider: aliased,
          reason: "replace_because_cannot_update",
          before,
          after,
          configuredSensitive: [[attribute("secret")]],
          replacePaths: [[attribute("size"), { kind: "index", key: v.numberValue(0) }]],
          private: new Uint8Array([1, 2]),
          validated: true,
          importing: { id: "a", identity: v.fromPlain({ name: "a" }) },
          generatedConfig: 'resource "thing" "a" {}\n',
        }),
        change('module.m["k"].thing.a[0]', "delete", { deposed: "00c0ffee", before }),
      ],
      drift: [change("thing.b", "no-op", { previousAddress: at("thing.c"), before, after: before })],
      outputs: [{ name: "o", action: "create", before: v.nullValue(), after: v.unmarkDeep(odd), sensitive: true }],
      deferred: [
        {
          address: "module.n[*].thing.d",
          mode: "managed",
          type: "thing",
          name: "d",
          provider: BUILTIN_PROVIDER,
          reason: "instance_count_unknown",
        },
      ],
      checks,
      relevantAttributes: [{ address, path: [attribute("id")] }],
      priorState: {
        instances: new Map([
          ['module.m["k"].thing.a[0]', { address, provider: aliased, current, deposed: new Map([["00c0ffee", flat]]) }],
        ]),
        outputs: new Map([["p", { value: v.fromPlain([1]), sensitive: false, deprecated: "Use o." }]]),
        checks,
      },
      refreshChangedState: true,
      graph: { operations: [{ kind: "output", subject: "o", operands: {}, after: [] }] },
      variables: new Map([["odd", odd]]),
      ephemeralVariables: ["token"],
      targets: ["module.m"],
      excludes: ["thing.z"],
      skippedRefreshes: 3,
    }),
    files: new Map([["main.tf", new Uint8Array([35, 10, 200])]]),
    modules: new Map([["m", { directory: "m", version: "1.0.0" }]]),
    providers: new Map([["example.test/a/b", { version: "1.2.3", hashes: ["h1:x"] }]]),
    backend: { type: "http", config: v.fromPlain({ address: "http://localhost" }), workspace: "dev" },
    state: { lineage: "l", serial: 7 },
  };
}

/** It sets every field of the model. The fixture of format 2 was written from it, so only add to it elsewhere. */
export function everything(): SavedPlan {
  const old = formatOne();
  const recorded = { dependencies: ["thing.b"], createBeforeDestroy: true, skipDestroy: true };
  const changes = old.plan.changes.map((one) => (one.deposed ? one : { ...one, recorded }));
  const moduleOutputs = new Map([['module.m["k"].output.key', secret(v.stringValue("hunter2"))]]);
  return { ...old, plan: { ...old.plan, changes, moduleOutputs, inDoubt: [at("thing.e[1]")] } };
}
