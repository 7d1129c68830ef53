import { formatResourceName, shortProviderSource, type ProviderSource, type ResourceMode } from "@yuba/addresses";
import { providerSourceOf, type BodyBlock, type Condition, type Import, type Resource } from "@yuba/config";
import { didYouMean, error, type Diagnostic } from "@yuba/diagnostics";
import { references } from "@yuba/hcl";
import { checkTraversal, type ProviderSchema, type Provisioners } from "@yuba/providers";
import { declared, membersOf } from "./declarations.js";
import type {
  CallDeclaration,
  Declaration,
  ImportDeclaration,
  ModuleBlueprint,
  ProviderDeclaration,
  ResourceDeclaration,
} from "./declarations.js";
import { linkCall, linkTriggers } from "./link-calls.js";
import { bindProvider } from "./provider-binding.js";
import { UsesCollector, type Surroundings } from "./uses.js";

export interface Linking {
  readonly schemas: ReadonlyMap<ProviderSource, ProviderSchema>;
  readonly provisioners: Provisioners;
  /** Mistakes that leave the graph itself incomplete. */
  readonly diagnostics: Diagnostic[];
}

const collector = ({ module, uses, needs }: Declaration, scope = module): UsesCollector =>
  new UsesCollector(scope, uses, needs);

function addConditions(uses: UsesCollector, conditions: readonly Condition[], setting: Surroundings): void {
  for (const { condition, errorMessage } of conditions) {
    uses.expression(condition, setting);
    uses.expression(errorMessage, setting);
  }
}

/** Fills in what each declaration of a module, and of those it calls, uses and needs. Gives them all. */
export function linkModule(module: ModuleBlueprint, linking: Linking): Declaration[] {
  const { expansion, whole, parent } = module;
  const inCall = { repetition: expansion?.call.repetition?.kind, call: true };
  if (expansion) {
    const uses = collector(expansion, parent);
    uses.expression(expansion.call.repetition?.expression);
    expansion.explicit.push(...uses.dependsOn(expansion.call.dependsOn));
    for (const { inParent } of expansion.call.providers) uses.expression(inParent.key, inCall);
    if (parent?.expansion) expansion.needs.push(parent.expansion);
  }
  for (const input of module.inputs.values()) collector(input, parent ?? module).expression(input.argument, inCall);
  for (const variable of module.variables.values()) {
    if (variable.kind === "input") continue;
    variable.needs.push(variable.input);
    addConditions(collector(variable), variable.input.variable.validations, { validation: true });
  }
  for (const local of module.locals.values()) collector(local).expression(local.expression);
  for (const declaration of module.outputs.values()) {
    const uses = collector(declaration);
    uses.expression(declaration.output.value);
    uses.dependsOn(declaration.output.dependsOn);
    addConditions(uses, declaration.output.preconditions, {});
  }
  for (const resource of module.resources.values()) linkResource(resource, linking);
  for (const declaration of module.providerCalls.values()) {
    linkCall(declaration, linking.schemas.get(declaration.call.providerSource));
    linkToProvider(declaration, declaration.call, linking);
  }
  for (const declaration of module.checks.values()) {
    const { name, asserts, data } = declaration.check;
    addConditions(collector(declaration), asserts, { check: name });
    const target = data && module.resources.get(formatResourceName(data));
    if (!target) continue;
    declaration.uses.bindings.unshift({ kind: "resource", target });
    declaration.needs.push(target);
  }
  for (const provider of [...module.providers.values()]) linkProvider(provider, linking);

  const own = new Set<Declaration>([
    ...module.inputs.values(),
    ...membersOf(module),
    ...module.providerCalls.values(),
    ...module.checks.values(),
    ...module.providers.values(),
  ]);
  if (expansion) for (const declaration of own) declaration.needs.push(expansion);
  const below = [...module.children.values()].flatMap((child) => linkModule(child, linking));
  if (!expansion || !whole) return [...own, ...below];
  whole.needs.push(expansion);
  for (const member of membersOf(module)) if (!isScoped(member)) whole.needs.push(member);
  for (const child of module.children.values()) whole.needs.push(child.whole!);
  return [expansion, ...own, ...below, whole];
}

/** A check's data source is read after every change, so nothing outside the check may wait for it. */
export function isScoped(declaration: Declaration): boolean {
  return declaration.kind === "resource" && declaration.resource.check !== undefined;
}

function linkProvider(declaration: ProviderDeclaration, { schemas }: Linking): void {
  const { block } = declaration;
  const schema = block && schemas.get(block.source);
  if (schema)
    collector(declaration).body(block.body, schema.provider, {
      repetition: block.instances && "for_each",
      supplied: block.supplied,
    });
}

function linkResource(owner: ResourceDeclaration, linking: Linking): void {
  const { resource, module, schema } = owner;
  const { connectionSchema, types } = linking.provisioners;
  const setting: Surroundings = { owner, repetition: resource.repetition?.kind, check: resource.check };
  const withSelf = { ...setting, self: true };
  new UsesCollector(module, owner.repetitionUses, owner.needs).expression(resource.repetition?.expression, { owner });

  const uses = collector(owner);
  if (schema) uses.body(resource.body, schema.block, setting);
  else owner.uses.problems.push(unknownType(resource, linking.schemas.get(resource.providerSource)));
  owner.explicit.push(...uses.dependsOn(resource.dependsOn, setting));
  uses.expression(resource.provider.key, setting);
  uses.expression(resource.preventDestroy, { owner });
  addConditions(uses, resource.preconditions, { ...setting, mayNameOwner: true });
  addConditions(uses, resource.postconditions, withSelf);
  if (resource.connection) uses.body(resource.connection.body, connectionSchema, withSelf);
  for (const { type, body, connection, range } of resource.provisioners) {
    const provisioner = types.get(type);
    if (provisioner) uses.body(body, provisioner.schema, withSelf);
    else
      owner.uses.problems.push(
        error(
          "Unknown provisioner",
          `There is no provisioner "${type}". Yuba has: ${[...types.keys()].join(", ")}.`,
          range,
        ),
      );
    if (connection) uses.body(connection.body, connectionSchema, withSelf);
  }
  for (const trigger of resource.replaceTriggeredBy) {
    uses.expression(trigger, setting);
    // A mistyped attribute would otherwise be a trigger that never fires.
    for (const { root, steps, computedIndex } of references(trigger)) {
      const watched = steps[0]?.kind === "attribute" && module.resources.get(`${root}.${steps[0].name}`);
      if (watched && watched.schema && computedIndex)
        owner.uses.problems.push(...checkTraversal(watched.schema.block, computedIndex.steps));
    }
  }
  linkTriggers(owner);
  const meta = metaBlock(module, resource.providerSource);
  const metaSchema = linking.schemas.get(resource.providerSource)?.providerMeta;
  if (meta && metaSchema) uses.body(meta.body, metaSchema);
  linkToProvider(owner, resource, linking);
}

export function metaBlock(
  { configuration: { module } }: ModuleBlueprint,
  source: ProviderSource,
): BodyBlock | undefined {
  for (const [name, block] of module.providerMeta) if (providerSourceOf(module, name) === source) return block;
  return undefined;
}

function linkToProvider(
  user: ResourceDeclaration | ImportDeclaration | CallDeclaration,
  { provider, providerSource }: Pick<Resource, "provider" | "providerSource">,
  { diagnostics }: Linking,
): void {
  user.provider = bindProvider(user.module, providerSource, provider.alias, provider.key);
  if (user.provider) {
    user.needs.push(user.provider.declaration);
    return;
  }
  const detail = `${user.address} uses ${provider.name}.${provider.alias}, but no provider block has that alias and no module call passes one. Add the block, and keep it until every object that it manages is destroyed.`;
  diagnostics.push(error("Provider alias is not configured", detail, provider.range));
}

export function linkImport(root: ModuleBlueprint, block: Import, linking: Linking): ImportDeclaration {
  const { to, forEach } = block;
  const name = formatResourceName(to.resource);
  const address = [...to.module.map((step) => `module.${step.name}`), name].join(".");
  const declaration: ImportDeclaration = { ...declared("import", root, `import to ${address}`, block.range), block };
  const uses = collector(declaration);
  uses.expression(forEach);
  const setting: Surroundings = { repetition: forEach && "for_each" };
  for (const expression of [block.id, block.identity, to.key, ...to.module.map(({ key }) => key)])
    uses.expression(expression, setting);

  const module = to.module.reduce<ModuleBlueprint | undefined>((caller, step) => caller?.children.get(step.name), root);
  declaration.target = module?.resources.get(name);
  declaration.target?.imports.push(declaration);
  declaration.target?.needs.push(declaration);
  if (!declaration.target) linkToProvider(declaration, block, linking);
  return declaration;
}

const BLOCK_NAMES: Readonly<Record<ResourceMode, string>> = {
  managed: "resource",
  data: "data",
  ephemeral: "ephemeral",
};
const NOUNS: Readonly<Record<ResourceMode, string>> = {
  managed: "resource type",
  data: "data source",
  ephemeral: "ephemeral resource",
};

function unknownType(
  { mode, type, providerSource, typeRange }: Resource,
  schema: ProviderSchema | undefined,
): Diagnostic {
  const otherMode = (["managed", "data", "ephemeral"] as const).find((other) => schema?.resource(other, type));
  const hint = otherMode
    ? ` Did you mean a "${BLOCK_NAMES[otherMode]}" block?`
    : didYouMean(type, schema?.resourceTypes(mode) ?? []);
  return error(
    `Invalid ${NOUNS[mode]}`,
    `The provider ${shortProviderSource(providerSource)} has no ${NOUNS[mode]} "${type}".${hint}`,
    typeRange,
  );
}
