// Plans a configuration against a state that is given as plain data, with a provider that lives in this file.
import { formatAddress, parseActionAddress, parseAddress, parseSelector } from "@yuba/addresses";
import { loadConfiguration, localModules, memoryFiles } from "@yuba/config";
import { analyze } from "@yuba/evaluator";
import { formatOrder } from "@yuba/execgraph";
import { ProviderPool } from "@yuba/lifecycle";
import { blockType, defineBlock, defineProviderSchema } from "@yuba/providers";
import { emptyState } from "@yuba/state";
import {
  decodeJson,
  mapType,
  nullValue,
  objectValue,
  stringType,
  stringValue,
  toPlain,
  unknownValue,
} from "@yuba/values";
import { createPlan } from "../src/index.js";

const SOURCE = "registry.opentofu.org/hashicorp/t";
const id = { type: stringType, computed: true };
const schema = defineProviderSchema({
  provider: { attributes: { text: stringType } },
  resources: { t: { attributes: { id, name: stringType, text: stringType, tags: mapType(stringType) } } },
  actions: { t: { attributes: { text: stringType } } },
  dataSources: { t: { attributes: { id, text: stringType } } },
});
const type = blockType(schema.resource("managed", "t").block);
const fine = { diagnostics: [] };
const set = (object, name, value) => objectValue([...new Map(object.entries).set(name, value)]);

/** A new `name` replaces an object. `outside` gives, by id, the `text` that one has now, or null if it is gone. */
function provider(outside, refreshed) {
  return {
    schema: async () => schema,
    validateConfig: async () => fine,
    validateResource: async () => fine,
    configure: async () => fine,
    upgrade: async ({ stored }) => ({ ...fine, value: decodeJson(stored.json, type) }),
    async refresh({ prior }) {
      const text = outside[toPlain(prior).id];
      refreshed.push(toPlain(prior).id);
      return { ...fine, value: text === null ? nullValue(type) : text ? set(prior, "text", stringValue(text)) : prior };
    },
    plan: async ({ prior, next }) => ({
      ...fine,
      value: prior.kind === "null" ? set(next, "id", unknownValue(stringType)) : next,
      requiresReplace: [[{ kind: "attribute", name: "name" }]],
    }),
    import: async ({ id }) => ({ ...fine, objects: [{ value: decodeJson(JSON.stringify({ id }), type) }] }),
    read: async ({ config }) => ({ ...fine, value: set(config, "id", stringValue("read")) }),
    close: async () => {},
  };
}

function object(id, { name, text, tags, uses = [], ...notes }) {
  const attributes = JSON.stringify({ id, name, text, ...(tags && { tags }) });
  const usual = { tainted: false, schemaVersion: 0, sensitivePaths: [], createBeforeDestroy: false };
  return { ...usual, attributes, dependencies: uses, ...notes };
}

function stateOf(stored, outputs) {
  const instances = Object.entries(stored).map(([name, { deposed, ...fields }]) => [
    name,
    {
      address: parseAddress(name).value,
      provider: { module: [], source: SOURCE },
      current: object(name, fields),
      deposed: new Map(deposed ? [["00000001", object(`old ${name}`, deposed)]] : []),
    },
  ]);
  return {
    ...emptyState,
    instances: new Map(instances),
    outputs: new Map(
      Object.entries(outputs).map(([name, text]) => [name, { value: stringValue(text), sensitive: false }]),
    ),
  };
}

const block =
  (kind) =>
  (label, ...lines) =>
    `${kind} "t" "${label}" {\n${lines.join("\n")}\n}\n`;
export const [resource, data] = [block("resource"), block("data")];
export const lifecycle = (...lines) => `lifecycle {\n${lines.join("\n")}\n}`;

/** `main` is the root module's blocks, and `m` those of the module in ./m. Each object's id is its address. */
export async function plan(
  main,
  stored = {},
  { m = [], outside = {}, outputs = {}, targets, excludes, replace, invoke, ...options } = {},
) {
  const settings = { variables: new Map(), functions: new Map(), workspace: "default", cwd: "/" };
  const files = memoryFiles({ "main.tf": main.join("\n"), "m/main.tf": m.join("\n") });
  const configuration = await loadConfiguration({ files, resolver: localModules, early: settings });
  const provisioners = { connectionSchema: defineBlock(), types: new Map() };
  const analysis = analyze(configuration.value, { schemas: new Map([[SOURCE, schema]]), provisioners });
  expect([...configuration.diagnostics, ...analysis.diagnostics]).toEqual([]);
  const refreshed = [];
  const providers = new ProviderPool({ factories: new Map([[SOURCE, () => provider(outside, refreshed)]]) });
  const { value, diagnostics } = await createPlan(
    { blueprint: analysis.value, providers, settings, state: stateOf(stored, outputs), timestamp: "" },
    {
      ...options,
      invoke: invoke && parseActionAddress(invoke).value,
      targets: targets?.map((text) => parseSelector(text).value),
      excludes: excludes?.map((text) => parseSelector(text).value),
      replace: replace?.map((text) => parseAddress(text).value),
    },
  );
  const describe = ({ action, address, deposed, reason }) =>
    [action, formatAddress(address), deposed && "(deposed)", reason].filter(Boolean).join(" ");
  const summaries = (wanted) => diagnostics.filter(({ severity }) => severity === wanted).map(({ summary }) => summary);
  return {
    plan: value,
    blueprint: analysis.value,
    diagnostics,
    refreshed: refreshed.sort(),
    errors: summaries("error"),
    warnings: summaries("warning"),
    changes: value?.changes.filter(({ action }) => action !== "no-op").map(describe),
    outputs: value?.outputs.map(({ action, name }) => `${action} ${name}`),
    drift: value?.drift.map(describe),
    deferred: value?.deferred.map(({ address, reason }) => `${address} ${reason}`),
    order: value && formatOrder(value.graph).split("\n").filter(Boolean).sort(),
  };
}
