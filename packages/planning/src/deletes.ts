import {
  formatAddress,
  formatDeclaration,
  formatProvider,
  type InstanceAddress,
  type ProviderAddress,
} from "@yuba/addresses";
import { error, warning } from "@yuba/diagnostics";
import { removalOf, type ResourceDeclaration } from "@yuba/evaluator";
import { planDelete, type Conversation } from "@yuba/lifecycle";
import type { ActionReason, DeferredChange, ResourceChange } from "@yuba/plans";
import { locateDiagnostics, markSensitive, type ProviderDiagnostic } from "@yuba/providers";
import type { StoredInstance } from "@yuba/state";
import { nullValue } from "@yuba/values";
import { workFor } from "./graph/from-plan.js";
import { deferralOf, nameOf, type Pass } from "./pass.js";
import { loadPrior, type Place, type Prior } from "./prior.js";

/** Refreshes one object that is no longer wanted, and plans to delete or forget it. */
export async function planRemoval(
  pass: Pass,
  name: string,
  instance: StoredInstance,
  { deposed, reason }: { deposed?: string; reason?: ActionReason } = {},
): Promise<void> {
  const { inputs, slots } = pass.planning;
  const { address } = instance;
  const declaration = inputs.blueprint.resources.get(formatDeclaration(address));
  const provider = providerOf(pass, instance, declaration, deposed);
  if (!provider) return;
  const defer = (why: DeferredChange["reason"]): void =>
    void pass.deferred.push(deferralOf({ address, deposed, provider }, why));
  if (await pass.connections.isDeferred(provider)) return defer("provider_config_unknown");
  const schema = inputs.blueprint.schemas.get(provider.source)?.resource(address.mode, address.type);
  if (!schema) {
    const detail = `The state has ${name}, but ${provider.source} has no resource type "${address.type}". Select a version that has it, or use "yuba state rm".`;
    return void pass.report([error("Unknown resource type in the state", detail)]);
  }
  const conversation = await pass.converse(
    address,
    name,
    provider,
    schema,
    await pass.evaluator.leaving(address).meta(provider.source),
  );
  if (!conversation) return;

  const place = { address, name, provider, deposed };
  const report = (diagnostics: readonly ProviderDiagnostic[]): boolean =>
    pass.report(locateDiagnostics(diagnostics, declaration?.resource.body, name));
  const change = await slots.run(provider.source, name, 0, async () => {
    const loaded = await loadPrior(
      pass,
      place,
      conversation,
      (deposed ? instance.deposed.get(deposed) : instance.current)!,
    );
    if (!report(loaded.diagnostics) || pass.options.purpose === "refresh") return undefined;
    if (loaded.deferred) return void defer(loaded.deferred);
    if (!loaded.value) return deposed ? goneDeposed(place) : undefined;
    const forget = isForgotten(pass, place, loaded.value, declaration);
    const answer = forget ? undefined : await planDelete(conversation, loaded.value.live);
    if (answer && !report(answer.diagnostics)) return undefined;
    if (answer?.deferred) return void defer(answer.deferred);
    const planned = {
      ...removal(place, conversation, loaded.value),
      action: forget ? "forget" : "delete",
      reason,
      private: answer?.value?.private,
    } as const;
    pass.work.push(workFor(pass, name, planned, { stored: loaded.value.stored }));
    return planned;
  });
  if (!change) return;
  pass.addChange(name, change, deposed !== undefined || instance.current?.createBeforeDestroy);
  if (change.action === "delete" && declaration && !deposed) await allowsDestroy(pass, declaration, address);
}

function removal(
  { address, provider, deposed }: Place,
  { schema }: Conversation,
  { live }: Prior,
): Omit<ResourceChange, "action"> {
  return {
    address,
    provider,
    deposed,
    before: markSensitive(live.value, schema.block),
    after: nullValue(live.value.type),
    replacePaths: [],
  };
}

function goneDeposed({ address, provider, deposed }: Place): ResourceChange {
  return { address, provider, deposed, action: "no-op", before: nullValue(), after: nullValue(), replacePaths: [] };
}

function isForgotten(
  pass: Pass,
  place: Place,
  { stored }: Prior,
  declaration: ResourceDeclaration | undefined,
): boolean {
  const block =
    pass.options.purpose === "destroy"
      ? undefined
      : removalOf(pass.planning.inputs.blueprint, formatDeclaration(place.address))?.block;
  const destroy = declaration?.resource.destroy ?? block?.destroy ?? !stored.skipDestroy;
  const detail = `${nameOf(place)} will go on existing, but Yuba will no longer manage it. To manage it again, import it.`;
  if (!destroy) pass.report([warning("Resource going to be removed from the state", detail)]);
  return !destroy;
}

/** The block's provider while there is a block; the state's once it is gone, or where a key would have to be evaluated. */
function providerOf(
  pass: Pass,
  { address, provider: recorded }: StoredInstance,
  declaration: ResourceDeclaration | undefined,
  deposed?: string,
): ProviderAddress | undefined {
  const binding = declaration?.provider;
  if (binding && !binding.key && !binding.declaration.block?.instances) return binding.declaration.provider;
  const found = pass.planning.inputs.blueprint.provider(recorded);
  const instances = found?.block?.instances;
  if (found && (instances ? instances.has(recorded.key as string) : recorded.key === undefined))
    return instances ? { ...found.provider, key: recorded.key } : found.provider;
  const detail = `${nameOf({ address, deposed })} was made by ${formatProvider(recorded)}, which the configuration no longer has. Put it back, and remove it again once its objects are destroyed.`;
  return void pass.report([
    error(found ? "Provider instance not present" : "Provider configuration not present", detail),
  ]);
}

/** Answers whether `prevent_destroy` lets an instance be deleted or replaced, and says why not. */
export async function allowsDestroy(
  pass: Pass,
  declaration: ResourceDeclaration,
  address: InstanceAddress,
): Promise<boolean> {
  const prevented = await pass.evaluator.preventsDestroy(declaration, address);
  if (!prevented) return prevented !== undefined;
  const detail = `This plan would destroy ${formatAddress(address)}, which has lifecycle.prevent_destroy set. Turn that off, or leave the instance out of the plan with -exclude.`;
  return pass.report([error("Instance cannot be destroyed", detail, declaration.resource.range)]);
}
