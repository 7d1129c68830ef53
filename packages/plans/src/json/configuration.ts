import { formatCallName, formatResourceName, type ModulePath, type ResourceMode } from "@yuba/addresses";
import type { Configuration, Module, ModuleCall, Output, Repetition, Resource, Variable } from "@yuba/config";
import { typeToJson, type Json } from "@yuba/values";
import { list, object, sortedBy, table } from "./build.js";
import { bodyJson, dependsOnJson, expressionJson } from "./expressions.js";
import { ProviderTable, type ProviderSchemas } from "./providers.js";
import { contentJson } from "./values.js";

/** What `show -json -config` prints. A block whose schema is missing lists only its arguments. */
export function configurationToJson(configuration: Configuration, providerSchemas: ProviderSchemas): Json {
  return new ConfigurationWriter(configuration, providerSchemas).document();
}

/** What `show -json -module=DIR` prints: one module's declarations, with no expressions. */
export function moduleToJson(module: Module): Json {
  return new ConfigurationWriter({ path: [], module, children: new Map() }, undefined).document();
}

const MODE_ORDER: Readonly<Record<ResourceMode, number>> = { managed: 0, data: 1, ephemeral: 2 };

class ConfigurationWriter {
  readonly #root: Configuration;
  readonly #providers: ProviderTable;
  /** Absent for a module on its own. */
  readonly #schemas: ProviderSchemas | undefined;

  constructor(root: Configuration, schemas: ProviderSchemas | undefined) {
    this.#root = root;
    this.#schemas = schemas;
    this.#providers = new ProviderTable(root, schemas);
  }

  document(): Json {
    return object({ provider_config: this.#providers.toJson(), root_module: this.#module(this.#root) });
  }

  #module({ path, module, children }: Configuration): Json {
    const resources = sortedBy(module.resources.values(), (one) => MODE_ORDER[one.mode] + formatResourceName(one));
    return object({
      outputs: table(module.outputs, (output) => this.#output(output)),
      resources: list(resources, (resource) => this.#resource(resource, path)),
      actions: list(sortedBy(module.providerCalls.values(), formatCallName), (action) =>
        object({
          address: formatCallName(action),
          type: action.type,
          name: action.name,
          provider_config_key: this.#providers.keyFor(path, action.provider),
        }),
      ),
      module_calls: table(module.calls, (call, name) => this.#call(call, children.get(name))),
      variables: table(module.variables, variableJson),
    });
  }

  #output(output: Output): Json {
    return object({
      sensitive: output.sensitive || undefined,
      ephemeral: output.ephemeral || undefined,
      deprecated: output.deprecated || undefined,
      expression: this.#schemas && expressionJson(output.value),
      depends_on: dependsOnJson(output.dependsOn),
      description: output.description || undefined,
    });
  }

  #resource(resource: Resource, path: ModulePath): Json {
    const { mode, type, name } = resource;
    const schemas = this.#schemas;
    const schema = schemas?.get(resource.providerSource)?.resource(mode, type);
    return object({
      address: formatResourceName(resource),
      mode,
      type,
      name,
      provider_config_key: this.#providers.keyFor(path, resource.provider),
      provisioners: list(resource.provisioners, (provisioner) =>
        object({ type: provisioner.type, expressions: schemas && bodyJson(provisioner.body, undefined) }),
      ),
      ...(schemas && {
        expressions: bodyJson(resource.body, schema?.block),
        schema_version: schema?.version ?? 0,
        ...repetitionJson(resource.repetition),
      }),
      depends_on: dependsOnJson(resource.dependsOn),
    });
  }

  #call(call: ModuleCall, child: Configuration | undefined): Json {
    return object({
      source: call.source || undefined,
      ...(child && {
        expressions: table(
          [...call.arguments].filter(([name]) => child.module.variables.has(name)),
          ({ expression }) => expressionJson(expression),
        ),
        ...repetitionJson(call.repetition),
        module: this.#module(child),
      }),
      version_constraint: call.versionConstraint || undefined,
      depends_on: dependsOnJson(call.dependsOn),
    });
  }
}

function repetitionJson(repetition: Repetition | undefined): Record<string, Json> {
  if (!repetition || repetition.kind === "enabled") return {};
  const json = expressionJson(repetition.expression);
  return json.size === 0 ? {} : { [`${repetition.kind}_expression`]: json };
}

function variableJson(variable: Variable): Json {
  return object({
    type: variable.type.kind === "dynamic" ? undefined : typeToJson(variable.type),
    default: variable.default && contentJson(variable.default),
    description: variable.description || undefined,
    required: variable.default ? undefined : true,
    sensitive: variable.sensitive || undefined,
    ephemeral: variable.ephemeral || undefined,
    deprecated: variable.deprecated || undefined,
  });
}
