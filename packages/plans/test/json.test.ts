import { earlyVariables, loadConfiguration, localModules, memoryFiles } from "@yuba/config";
import { atOnce } from "@yuba/dag";
import { defineProviderSchema } from "@yuba/providers";
import { emptyState } from "@yuba/state";
import * as v from "@yuba/values";
import { configurationToJson, moduleToJson, planJsonInSteps, planToJson, stateToJson } from "../src/index.js";
import { at, attribute, change, everything, plan, provider, schemas, stored } from "./sample.js";

const plain = (json: v.Json) => JSON.parse(v.stringifyJson(json));

describe("a plan", () => {
  const json = plain(planToJson(everything().plan));

  test("has the same text when it is written in steps", () => {
    expect(atOnce(planJsonInSteps(everything().plan))).toBe(v.stringifyJson(planToJson(everything().plan)));
  });

  test("shows a change as its content, its unknown parts and its sensitive parts", () => {
    expect(json.resource_changes[0]).toMatchObject({
      address: 'module.m["k"].thing.a[0]',
      previous_address: "thing.a",
      module_address: 'module.m["k"]',
      index: 0,
      action_reason: "replace_because_cannot_update",
    });
    const { actions, after, after_unknown, after_sensitive, replace_paths } = json.resource_changes[0].change;
    expect({ actions, after, after_unknown, after_sensitive, replace_paths }).toEqual({
      actions: ["create", "delete"],
      after: { secret: null },
      after_unknown: { id: true, size: true },
      after_sensitive: { secret: true },
      replace_paths: [["size", 0]],
    });
  });

  test("leaves deposed objects and unknown outputs' values out of the planned values", () => {
    expect(json.planned_values.outputs).toEqual({ o: { sensitive: true } });
    expect(json.planned_values.root_module.child_modules[0].resources).toHaveLength(1);
  });

  test("names checks and deferred changes by their parts", () => {
    expect(json.checks[0].address).toMatchObject({ kind: "resource", module: "module.m", type: "thing", name: "a" });
    expect(json.checks[0].instances[0]).toMatchObject({
      address: { instance_key: 0, module: 'module.m["k"]' },
      problems: [{ message: "Too small." }],
    });
    expect(json.deferred_changes).toMatchObject([
      { reason: "instance_count_unknown", resource_change: { module_address: "module.n[*]", name: "d" } },
    ]);
  });

  test("hides a data source that leaves the state, and a move among the drift", () => {
    const quiet = plan({ changes: [change("data.thing.a", "delete")], drift: everything().plan.drift });
    expect(Object.keys(plain(planToJson(quiet))).join(" ")).toBe(
      "format_version terraform_version planned_values timestamp errored",
    );
  });

  test("flags a replacement's planned values only where the configuration is sensitive", () => {
    const after = everything().plan.changes[0]!.before;
    const changes = [change("thing.a", "delete-then-create", { after, configuredSensitive: [[attribute("id")]] })];
    const { planned_values, resource_changes } = plain(planToJson(plan({ changes })));
    expect(planned_values.root_module.resources[0].sensitive_values).toEqual({ id: true });
    expect(resource_changes[0].change.after_sensitive).toEqual({ id: true, secret: true });
  });

  test("gives no type to an output that stays null", () => {
    const [before, after] = [v.nullValue(), v.nullValue(v.stringType)];
    const outputs = [{ name: "o", action: "no-op", before, after, sensitive: false }] as const;
    expect(plain(planToJson(plan({ outputs }))).planned_values.outputs.o.type).toBe("dynamic");
  });

  test("keeps every digit of a number", () => {
    const variables = new Map([["n", v.numberValue(12345678901234567890123n)]]);
    expect(v.stringifyJson(planToJson(plan({ variables })))).toContain('{"value":12345678901234567890123}');
  });
});

describe("a state", () => {
  const resourceOf = (attributes: object) => {
    const instance = {
      address: at("module.a.module.b.thing.x"),
      provider,
      current: stored(attributes),
      deposed: new Map(),
    };
    const json = plain(stateToJson({ ...emptyState, instances: new Map([["x", instance]]) }, schemas));
    return json.values.root_module.child_modules[0].child_modules[0].resources[0];
  };

  test("is only a version when it is empty", () => {
    expect(plain(stateToJson(emptyState, schemas))).toEqual({ format_version: "1.0" });
  });

  test("flags what the schema calls sensitive", () => {
    expect(resourceOf({ id: "x" })).toMatchObject({
      values: { id: "x", secret: null, size: null },
      sensitive_values: { secret: true },
    });
  });

  test("shows an object of an older schema as it stands, and still flags its secrets", () => {
    const { values, sensitive_values } = resourceOf({ gone: [1], secret: "s" });
    expect([values, sensitive_values]).toEqual([
      { gone: [1], secret: "s" },
      { gone: [false], secret: true },
    ]);
  });
});

describe("a configuration", () => {
  const rule = v.listType(v.objectType([["port", v.numberType]]));
  const cloud = defineProviderSchema({
    provider: { attributes: { region: v.stringType } },
    resources: {
      cloud_box: {
        attributes: { name: v.stringType, rule },
        blocks: { disk: { nesting: "list", attributes: { size: v.numberType } } },
      },
    },
  });
  const files = memoryFiles({
    "main.tf": `
      provider "cloud" {
        alias  = "east"
        region = "e"
      }
      module "app" {
        source    = "./app"
        count     = 2
        providers = { cloud = cloud.east }
      }
      output "o" { value = module.app[0].box.name }
    `,
    "app/main.tf": `
      variable "size" { default = 1 }
      resource "cloud_box" "b" {
        name = upper(provider::cloud::pick(var.size))
        disk { size = var.size }
        rule { port = 80 }
      }
    `,
  });
  const early = { functions: new Map(), workspace: "default", cwd: "/", variable: earlyVariables([]) };
  const load = async () => (await loadConfiguration({ files, resolver: localModules, early })).value;

  test("describes expressions, and follows a provider to the block that configures it", async () => {
    const json = plain(configurationToJson(await load(), new Map([["registry.opentofu.org/hashicorp/cloud", cloud]])));
    expect(json.provider_config["cloud.east"].expressions).toEqual({ region: { constant_value: "e" } });
    expect(json.root_module.outputs.o.expression.references).toEqual([
      "module.app[0].box.name",
      "module.app[0].box",
      "module.app[0]",
    ]);
    const { count_expression, module } = json.root_module.module_calls.app;
    expect(count_expression).toEqual({ constant_value: 2 });
    expect(module.resources[0].provider_config_key).toBe("cloud.east");
    expect(module.resources[0].expressions).toEqual({
      name: { references: ["var.size", "provider::cloud::pick"] },
      disk: [{ size: { references: ["var.size"] } }],
      rule: { constant_value: [{ port: 80 }] },
    });
  });

  test("of one module has no expressions and no children", async () => {
    expect(plain(moduleToJson((await load()).module)).root_module).toEqual({
      outputs: { o: {} },
      module_calls: { app: { source: "./app" } },
    });
  });
});
