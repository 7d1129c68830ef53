import { loadConfiguration, localModules, memoryFiles } from "@yuba/config";
import { reachable } from "@yuba/dag";
import { createFunctions } from "@yuba/functions";
import { defineBlock, defineProviderSchema } from "@yuba/providers";
import {
  dynamicType,
  objectValue,
  stringType,
  stringValue,
  toPlain,
  unknownValue,
  unmarkDeep,
  fromPlain,
} from "@yuba/values";
import { CheckLog, Evaluator, analyze } from "../src/index.js";

const block = {
  attributes: {
    id: { type: stringType, computed: true },
    in: dynamicType,
    old: { type: stringType, deprecated: true },
    token: { type: stringType, writeOnly: true },
  },
};
const echo = { parameters: [{ name: "text", type: stringType }], returns: stringType };
const schemas = new Map([
  [
    "registry.opentofu.org/hashicorp/t",
    defineProviderSchema({
      provider: { attributes: { in: dynamicType } },
      resources: { t: block },
      dataSources: { t: block },
      functions: { echo },
    }),
  ],
]);
const functions = createFunctions({ baseDirectory: "/", impure: "call" });

export async function blueprintOf(main, child = "") {
  const early = { functions, workspace: "default", cwd: "/", variable: () => ({ value: undefined, diagnostics: [] }) };
  const loaded = await loadConfiguration({
    files: memoryFiles({ "main.tf": main, "m/main.tf": child }),
    resolver: localModules,
    early,
  });
  expect(loaded.diagnostics).toEqual([]);
  return analyze(loaded.value, {
    schemas,
    provisioners: {
      connectionSchema: defineBlock({ attributes: { host: stringType, user: stringType } }),
      types: new Map([["say", { schema: defineBlock({ attributes: { text: stringType } }) }]]),
    },
  });
}

/** Evaluates everything, with each instance's id being its address. One named "late" has an unknown id. */
export async function evaluateAll(
  main,
  child,
  { variables = {}, settings: more = {}, onApply = () => {}, ...options } = {},
) {
  const { value: blueprint } = await blueprintOf(main, child);
  const result = {
    waits: {},
    outputs: {},
    errors: [],
    calls: [],
    diagnostics: [],
    desired: {},
    inputs: {},
    unexpanded: [],
    checks: new CheckLog(blueprint),
  };
  const host = {
    report: (diagnostics) => {
      result.diagnostics.push(...diagnostics);
      result.errors.push(...diagnostics.map(({ summary }) => summary));
    },
    evaluated: ({ address, value }) =>
      address.startsWith("output.") &&
      value.whollyKnown &&
      (result.outputs[address.slice(7)] = toPlain(unmarkDeep(value))),
    unexpanded: (_, address) => result.unexpanded.push(address),
    provider: async () => ({
      call: async ({ arguments: [text] }) => (result.calls.push(text.value), { value: stringValue(`${text.value}!`) }),
    }),
    async resolve(instance) {
      const desired = await instance.desire();
      const config = desired && (await desired.check("precondition")) && (await desired.config());
      if (!config) return undefined;
      result.desired[instance.name] = desired;
      const given = config.entries.get("in");
      result.inputs[instance.name] = given.whollyKnown ? toPlain(unmarkDeep(given)) : "?";
      const reached = reachable([desired.after], (dependency) => dependency.members ?? []);
      result.waits[instance.name] = [...reached].flatMap(({ address }) => address ?? []).sort();
      const id = instance.address.name === "late" ? unknownValue(stringType) : stringValue(instance.name);
      const value = objectValue([
        ["id", id],
        ["in", given],
      ]);
      onApply(instance.name);
      return (await desired.check("postcondition", value)) ? { value } : undefined;
    },
  };
  const given = new Map(Object.entries(variables).map(([name, plain]) => [name, { value: fromPlain(plain) }]));
  const settings = { variables: given, functions, workspace: "default", cwd: "/", ...more };
  const evaluator = new Evaluator({ blueprint, host, settings, phase: "plan", checks: result.checks, ...options });
  await evaluator.evaluateAll();
  return { ...result, blueprint, evaluator };
}

export const resource = (name, ...lines) => `resource "t" "${name}" {\n${lines.join("\n")}\n}\n`;
export const CHILD = `variable "in" { default = null }\n${resource("used", "in = var.in")}${resource("other")}output "out" { value = t.used.id }`;

export const call = (...lines) => `module "m" {\nsource = "./m"\n${lines.join("\n")}\n}\n`;
export const output = (value, ...lines) => `output "o" {\nvalue = ${value}\n${lines.join("\n")}\n}\n`;
export const condition = (kind, test, message = '"No."') =>
  `${kind} {\ncondition = ${test}\nerror_message = ${message}\n}`;
export const lifecycle = (...lines) => `lifecycle {\n${lines.join("\n")}\n}`;
