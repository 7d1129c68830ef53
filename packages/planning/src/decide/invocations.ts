// Which actions run. This comes after every object is decided, since an action may refer to any of them.
import { formatCallAddress, formatCallName, formatModule, modulePath, type CallAddress } from "@yuba/addresses";
import { mapInTurn } from "@yuba/dag";
import { error, type Diagnostic, type Result, type SourceRange } from "@yuba/diagnostics";
import type { Blueprint, CallDeclaration, CallInstance } from "@yuba/evaluator";
import type { Invocation } from "@yuba/plans";
import { markSensitive, nullWriteOnly } from "@yuba/providers";
import { unmarkDeep } from "@yuba/values";
import type { Decision, PlannedInvocation } from "../decision.js";
import type { Scope } from "../scope.js";

const WIDTH = 64;

export function declarationOf(blueprint: Blueprint, address: CallAddress): CallDeclaration | undefined {
  return blueprint.module(modulePath(address.module))?.providerCalls.get(formatCallName(address));
}

/** The same decisions, each with the actions that its change triggers. */
export async function withTriggered(
  scope: Scope,
  decisions: readonly Decision[],
): Promise<Result<readonly Decision[]>> {
  if (!decisions.some(({ block }) => block?.resource.actionTriggers.length))
    return { value: decisions, diagnostics: [] };
  const planner = new ActionPlanner(scope);
  const value = await mapInTurn(decisions, WIDTH, async (decision): Promise<Decision> => {
    const { action, block, details } = decision;
    const change = action === "update" ? action : action.includes("create") && "create";
    if (!change || !block?.resource.actionTriggers.length) return decision;
    const resource = details!.address;
    const invocations: PlannedInvocation[] = [];
    for (const { action: address, range, ...place } of (await scope.evaluator.triggeredActions(
      block,
      resource,
      change,
    )) ?? []) {
      const planned = await planner.plan(address, range, { resource, ...place });
      if (planned) invocations.push(planned);
    }
    return { ...decision, invocations };
  });
  return { value, diagnostics: planner.diagnostics };
}

/** What `-invoke` asks for. */
export async function planRequested(scope: Scope, wanted: CallAddress): Promise<Result<readonly PlannedInvocation[]>> {
  const declaration = declarationOf(scope.inputs.blueprint, wanted)!;
  const planner = new ActionPlanner(scope);
  const all = wanted.key === undefined ? await scope.evaluator.callAddresses(declaration) : [];
  const inModule = all.filter(({ module }) => formatModule(module) === formatModule(wanted.module));
  const planned = await mapInTurn(inModule.length > 0 ? inModule : [wanted], WIDTH, (address) =>
    planner.plan(address, declaration.range),
  );
  return { value: planned.filter((one) => one !== undefined), diagnostics: planner.diagnostics };
}

/** Asks about each action instance once, however many changes trigger it. */
class ActionPlanner {
  readonly diagnostics: Diagnostic[] = [];
  readonly #asked = new Map<string, Promise<PlannedInvocation | undefined>>();

  constructor(private readonly scope: Scope) {}

  async plan(
    address: CallAddress,
    range?: SourceRange,
    trigger?: Invocation["trigger"],
  ): Promise<PlannedInvocation | undefined> {
    const name = formatCallAddress(address);
    if (!this.#asked.has(name)) this.#asked.set(name, this.#find(address, name, range));
    const planned = await this.#asked.get(name);
    return planned && trigger ? { ...planned, invocation: { ...planned.invocation, trigger } } : planned;
  }

  async #find(address: CallAddress, name: string, range?: SourceRange): Promise<PlannedInvocation | undefined> {
    const { evaluator, connections } = this.scope;
    const found = await evaluator.findCall(address);
    if (found === "failed") return undefined;
    if (found === "unknown") this.diagnostics.push(notYet(name, range));
    else if (typeof found === "string") {
      const detail = `The configuration has no instance ${name}. Where a module or an action has "count" or "for_each", give one of its keys.`;
      this.diagnostics.push(error("No such action", detail, range));
    } else if (found.after.deferred || (await connections.isDeferred(found.provider)))
      this.diagnostics.push(notYet(name, range));
    else return this.#ask(found, range);
    return undefined;
  }

  async #ask(instance: CallInstance, range?: SourceRange): Promise<PlannedInvocation | undefined> {
    const { connections, slots, options } = this.scope;
    const { address, name, schema, after } = instance;
    const config = await instance.config();
    const provider = config && (await connections.open(instance.provider));
    if (!provider) return undefined;
    if (options.invoke && !config.whollyKnown) {
      const detail = `Part of the configuration of ${name} is not known while planning. If it uses an object that does not exist yet, apply that first.`;
      this.diagnostics.push(error("Action cannot be invoked yet", detail, range));
      return undefined;
    }
    const request = { type: address.type, config: unmarkDeep(config) };
    const accepted = await slots.run(instance.provider.source, name, 0, async () => {
      if (!instance.report((await provider.validateAction?.(request))?.diagnostics ?? [])) return false;
      const { diagnostics = [], deferred } = (await provider.planAction?.(request)) ?? {};
      return instance.report(deferred ? [...diagnostics, notYet(name, range)] : diagnostics);
    });
    if (!accepted) return undefined;
    const shown = markSensitive(nullWriteOnly(config, schema.block), schema.block);
    return {
      invocation: { action: address, provider: instance.provider, config: shown },
      provider: connections.nameOf(instance.provider),
      after,
    };
  }
}

function notYet(name: string, range?: SourceRange): Diagnostic {
  const detail = `${name} depends on something that is left for a later plan, and an action cannot be. Plan with -exclude for the resource that triggers it, apply, and then plan again.`;
  return error("Action cannot be deferred", detail, range);
}
