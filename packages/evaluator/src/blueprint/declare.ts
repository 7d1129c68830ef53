import { formatModulePath, formatProvider, inModule, type ProviderSource } from "@yuba/addresses";
import type { Configuration } from "@yuba/config";
import type { ProviderSchema } from "@yuba/providers";
import { declared, noUses, type InputDeclaration, type ModuleBlueprint } from "./declarations.js";

/** Makes a declaration for everything in a module and those it calls. Nothing is linked yet. */
export function declareModule(
  configuration: Configuration,
  schemas: ReadonlyMap<ProviderSource, ProviderSchema>,
  parent?: ModuleBlueprint,
): ModuleBlueprint {
  const { module: source, call, path } = configuration;
  const module: ModuleBlueprint = {
    configuration,
    address: formatModulePath(path),
    parent,
    remote: Boolean(parent?.remote) || (call !== undefined && !/^\.\.?([/\\]|$)/.test(call.source)),
    ignoresDeprecations: Boolean(parent?.ignoresDeprecations || call?.ignoreNestedDeprecations),
    inputs: new Map(),
    variables: new Map(),
    locals: new Map(),
    outputs: new Map(),
    resources: new Map(),
    providerCalls: new Map(),
    checks: new Map(),
    providers: new Map(),
    children: new Map(),
  };
  const at = (name: string): string => inModule(module.address, name);

  if (call) {
    module.expansion = { ...declared("expansion", module, module.address, call.range), call, explicit: [] };
    module.whole = declared("whole", module, module.address, call.range);
  }
  for (const [name, variable] of source.variables) {
    const argument = call?.arguments.get(name)?.expression;
    const input: InputDeclaration = {
      ...declared("input", module, at(`var.${name}`), argument?.range ?? variable.range),
      variable,
      argument,
    };
    module.inputs.set(name, input);
    module.variables.set(
      name,
      variable.validations.length === 0
        ? input
        : { ...declared("validation", module, input.address, variable.range), input },
    );
  }
  for (const [name, { expression, nameRange }] of source.locals) {
    module.locals.set(name, { ...declared("local", module, at(`local.${name}`), nameRange), expression });
  }
  for (const [name, output] of source.outputs) {
    module.outputs.set(name, { ...declared("output", module, at(`output.${name}`), output.range), output });
  }
  for (const [name, resource] of source.resources) {
    const schema = schemas.get(resource.providerSource)?.resource(resource.mode, resource.type);
    module.resources.set(name, {
      ...declared("resource", module, at(name), resource.range),
      resource,
      schema,
      repetitionUses: noUses(),
      imports: [],
      explicit: [],
      triggerUses: [],
      triggerNeeds: [],
    });
  }
  for (const [name, block] of source.providerCalls) {
    module.providerCalls.set(name, {
      ...declared(block.kind, module, at(name), block.range),
      call: block,
      schema: schemas.get(block.providerSource)?.resource(block.kind, block.type),
      repetitionUses: noUses(),
    });
  }
  for (const [name, check] of source.checks) {
    module.checks.set(name, { ...declared("check", module, at(`check.${name}`), check.range), check });
  }
  for (const block of source.providers.values()) {
    const provider = { module: path, source: block.source, ...(block.alias !== undefined && { alias: block.alias }) };
    const address = formatProvider(provider);
    if (!module.providers.has(address))
      module.providers.set(address, { ...declared("provider", module, address, block.range), provider, block });
  }
  for (const [name, child] of configuration.children) module.children.set(name, declareModule(child, schemas, module));
  return module;
}
