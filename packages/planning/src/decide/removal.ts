import { formatAddress, formatDeclaration, formatProvider } from "@yuba/addresses";
import type { InstanceAddress, ProviderAddress } from "@yuba/addresses";
import { error, hasErrors, warning, type Diagnostic } from "@yuba/diagnostics";
import { removalOf, type Blueprint, type ResourceDeclaration } from "@yuba/evaluator";
import { planDelete, type Conversation } from "@yuba/lifecycle";
import type { ActionReason } from "@yuba/plans";
import { locateDiagnostics, markSensitive, type ProviderDiagnostic } from "@yuba/providers";
import type { StoredInstance } from "@yuba/state";
import { nullValue } from "@yuba/values";
import type { Place } from "../connections.js";
import { deferralOf, nameOf } from "../decision.js";
import { loadPrior } from "../prior/objects.js";
import type { Scope } from "../scope.js";
import { chooseRemoval } from "./action.js";
import { decisionFor, type Finding } from "./finding.js";

/** An object in the state that is no longer wanted. */
export interface Unwanted {
  readonly name: string;
  readonly instance: StoredInstance;
  readonly deposed?: string;
  readonly reason?: ActionReason;
}

const NO_VALUES = { before: nullValue(), after: nullValue(), replacePaths: [] };

/** Refreshes an unwanted object, and decides to delete or forget it. */
export async function decideRemoval(scope: Scope, unwanted: Unwanted): Promise<Finding> {
  const { inputs, connections, evaluator, slots } = scope;
  const { name, instance, deposed } = unwanted;
  const { address } = instance;
  if (address.mode !== "managed") return dropUnmanaged(scope, { address, name, provider: instance.provider });
  const declaration = inputs.blueprint.resources.get(formatDeclaration(address));
  const provider = providerOf(inputs.blueprint, instance, declaration);
  if (!provider) {
    const detail = `${nameOf({ address, deposed })} was made by ${formatProvider(instance.provider)}, which the configuration no longer has. Put it back, and remove it again once its objects are destroyed.`;
    return { diagnostics: [error("Object has lost its provider", detail)] };
  }
  const place = { address, name, provider, deposed };
  if (await connections.isDeferred(provider)) return { deferred: deferralOf(place, "provider_config_unknown") };
  const schema = inputs.blueprint.schemas.get(provider.source)?.resource(address.mode, address.type);
  if (!schema) {
    const detail = `The state has ${name}, but ${provider.source} has no resource type "${address.type}". Select a version that has it, or use "yuba state rm".`;
    return { diagnostics: [error("Unknown resource type in the state", detail)] };
  }
  const conversation = await connections.converse(
    place,
    schema,
    await evaluator.deletionOf(address).meta(provider.source),
  );
  const finding =
    conversation &&
    (await slots.run(provider.source, name, 0, () => askProvider(scope, unwanted, place, conversation, declaration)));
  if (!finding) return { failed: name };
  if (finding.decision?.action !== "delete" || !declaration || deposed) return finding;
  const objections = await checkPreventDestroy(scope, declaration, address);
  return objections
    ? { ...finding, diagnostics: [...finding.diagnostics!, ...objections] }
    : { ...finding, failed: name };
}

/** A data source just leaves the state; in a destroy, only after what depends on it. */
function dropUnmanaged(scope: Scope, place: Place): Finding {
  if (scope.purpose !== "destroy") return { prior: { place } };
  return { decision: { ...decisionFor(scope, place, "delete", NO_VALUES), unmanaged: true } };
}

async function askProvider(
  scope: Scope,
  { instance, deposed, reason }: Unwanted,
  place: Place,
  conversation: Conversation,
  declaration: ResourceDeclaration | undefined,
): Promise<Finding> {
  const { purpose, inputs } = scope;
  const locate = (found: readonly ProviderDiagnostic[]): Diagnostic[] =>
    locateDiagnostics(found, declaration?.resource.body, place.name);
  const loaded = await loadPrior(
    scope,
    place,
    conversation,
    (deposed ? instance.deposed.get(deposed) : instance.current)!,
  );
  const known = { prior: loaded.value, diagnostics: locate(loaded.diagnostics) };
  if (hasErrors(known.diagnostics) || purpose === "refresh") return known;
  if (loaded.deferred) return { ...known, deferred: deferralOf(place, loaded.deferred) };
  if (!known.prior?.object)
    return deposed ? { ...known, decision: decisionFor(scope, place, "no-op", NO_VALUES) } : known;

  const { live, stored } = known.prior.object;
  const removed = purpose === "destroy" ? undefined : removalOf(inputs.blueprint, formatDeclaration(place.address));
  const action = chooseRemoval({
    block: declaration?.resource.destroy,
    removed: removed?.block.destroy,
    stored: !stored.skipDestroy,
  });
  const answer = action === "delete" ? await planDelete(conversation, live) : undefined;
  const diagnostics = [...known.diagnostics, ...(answer ? locate(answer.diagnostics) : [forgottenWarning(place)])];
  if (answer && !answer.value)
    return { ...known, diagnostics, deferred: answer.deferred && deferralOf(place, answer.deferred) };
  const details = {
    reason,
    before: markSensitive(live.value, conversation.schema.block),
    after: nullValue(live.value.type),
    replacePaths: [],
    private: answer?.value?.private,
  };
  return { ...known, diagnostics, decision: decisionFor(scope, place, action, details, { stored }) };
}

function forgottenWarning(place: Place): Diagnostic {
  const detail = `${nameOf(place)} will go on existing, but Yuba will no longer manage it. To manage it again, import it.`;
  return warning("Object will be forgotten", detail);
}

/** The block's provider while there is a block; the state's once it is gone, or where a key would have to be evaluated. */
function providerOf(
  blueprint: Blueprint,
  { provider: recorded }: StoredInstance,
  declaration: ResourceDeclaration | undefined,
): ProviderAddress | undefined {
  const binding = declaration?.provider;
  if (binding && !binding.key && !binding.declaration.block?.instances) return binding.declaration.provider;
  const found = blueprint.provider(recorded);
  const instances = found?.block?.instances;
  if (!instances) return recorded.key === undefined ? found?.provider : undefined;
  return instances.has(recorded.key as string) ? { ...found.provider, key: recorded.key } : undefined;
}

/** An error if `prevent_destroy` holds for an instance. Nothing if evaluating it failed, which has been reported. */
export async function checkPreventDestroy(
  { evaluator }: Scope,
  declaration: ResourceDeclaration,
  address: InstanceAddress,
): Promise<Diagnostic[] | undefined> {
  const prevented = await evaluator.preventsDestroy(declaration, address);
  if (!prevented) return prevented === undefined ? undefined : [];
  const detail = `This plan would destroy ${formatAddress(address)}, which has lifecycle.prevent_destroy set. Turn that off, or leave the instance out of the plan with -exclude.`;
  return [error("Instance cannot be destroyed", detail, declaration.resource.range)];
}
