// The instances of `action` and `list` blocks, and which actions a change calls for.
import { formatCallAddress, type CallAddress, type InstanceKey, type ProviderAddress } from "@yuba/addresses";
import type { TriggerEvent } from "@yuba/config";
import { error, type SourceRange } from "@yuba/diagnostics";
import { references, type Expression } from "@yuba/hcl";
import { locateDiagnostics, type ProviderDiagnostic, type ResourceSchema } from "@yuba/providers";
import { boolType, containsMark, convert, type Value } from "@yuba/values";
import type { CallDeclaration, ResourceDeclaration } from "./blueprint/declarations.js";
import { isRepeated } from "./blueprint/uses.js";
import { join, type Dependency } from "./dependency.js";
import { misplacedEphemerals } from "./desired.js";
import { expand } from "./expansion.js";
import { Frame } from "./frame.js";
import { gather } from "./gather.js";
import type { Expansion, ModuleInstance } from "./module-instance.js";
import { keyFor, type FrameOptions } from "./namespaces.js";
import { providerAddress, providerConfig } from "./provider-config.js";
import { resourceGroup } from "./resources.js";

/** One instance of an action or a list, with all that it refers to at hand. Each method reports its own mistakes. */
export interface CallInstance {
  readonly address: CallAddress;
  /** The address as text. */
  readonly name: string;
  readonly schema: ResourceSchema;
  readonly provider: ProviderAddress;
  /** What must be applied before its configuration is final. */
  readonly after: Dependency;
  /** Its `config` block, evaluated anew at each call. */
  config(): Promise<Value | undefined>;
  /** Another of its block's arguments. */
  evaluate(expression: Expression): Promise<Value | undefined>;
  /** Places a provider's diagnostics in the block and reports them. Answers whether all is well. */
  report(diagnostics: readonly ProviderDiagnostic[]): boolean;
}

/** An action that a trigger calls for, and its place among the resource's triggers and in that one's list. */
export interface TriggeredAction {
  readonly action: CallAddress;
  readonly event: TriggerEvent;
  readonly block: number;
  readonly index: number;
  readonly range: SourceRange;
}

type Supplied = FrameOptions["supplied"];

export function expandCall(
  module: ModuleInstance,
  declaration: CallDeclaration,
  supplied?: Supplied,
): Promise<Expansion | undefined> {
  let cell = module.providerCalls.get(declaration);
  if (!cell) {
    cell = module.run.cell(async () => {
      const frame = new Frame(module, { supplied });
      const gathered = await gather(declaration.repetitionUses, frame);
      return gathered && expand(declaration.call.repetition, frame, gathered, module.addressOf(declaration));
    });
    module.providerCalls.set(declaration, cell);
  }
  return cell.ready;
}

export async function callInstance(
  module: ModuleInstance,
  declaration: CallDeclaration,
  address: CallAddress,
  expansion: Expansion,
  supplied?: Supplied,
): Promise<CallInstance | undefined> {
  const { run } = module;
  const { schema, call } = declaration;
  const name = formatCallAddress(address);
  const frame = new Frame(module, { repeat: expansion.repeats!.get(address.key), supplied });
  const gathered = await gather(declaration.uses, frame);
  if (!gathered || !schema) return undefined;
  const binding = declaration.provider!;
  const provider = run.validating ? binding.declaration.provider : await providerAddress(binding, frame, name);
  const configured = provider && (run.validating ? expansion : await providerConfig(module, provider));
  const report: CallInstance["report"] = (diagnostics) => run.report(locateDiagnostics(diagnostics, call.body, name));
  return (
    configured && {
      address,
      name,
      schema,
      provider,
      after: join([expansion.after, gathered, configured.after]),
      report,
      evaluate: (expression) => frame.evaluate(expression),
      async config() {
        const value = await frame.decode(call.body, schema.block);
        const wouldBeSaved = value && call.kind === "action" && containsMark(value, "ephemeral");
        return !wouldBeSaved || report(misplacedEphemerals(value, schema.block)) ? value : undefined;
      },
    }
  );
}

/** For an instance that has been planned, so that its triggers may refer to it. Those that run before it come first. */
export async function triggeredActions(
  module: ModuleInstance,
  declaration: ResourceDeclaration,
  key: InstanceKey,
  change: "create" | "update",
): Promise<TriggeredAction[] | undefined> {
  const frame = new Frame(module, { repeat: resourceGroup(module, declaration).expansion.result?.repeats?.get(key) });
  const found: TriggeredAction[] = [];
  for (const event of [`before_${change}`, `after_${change}`] as const) {
    for (const [block, { events, condition, actions }] of declaration.resource.actionTriggers.entries()) {
      if (!events.includes(event)) continue;
      if (!(await gather(declaration.triggerUses[block]!, frame))) return undefined;
      const holds = !condition || (await conditionHolds(condition, event, frame));
      if (holds === undefined) return undefined;
      for (const [index, { name, key: written, range }] of holds ? actions.entries() : []) {
        const { kind, type, name: label, repetition } = module.blueprint.providerCalls.get(name)!.call;
        const value = written && (await frame.evaluate(written));
        if (written && !value) return undefined;
        const picked =
          value && !value.containsMarks && isRepeated(repetition?.kind) ? keyFor(repetition.kind, value) : undefined;
        if (written && picked === undefined) {
          const detail = repetition
            ? `A key of ${name} must be known while planning, not secret, and fit its "${repetition.kind}".`
            : `${name} has neither "count" nor "for_each". Remove the index.`;
          return module.run.fail(error("Unusable action key", detail, range));
        }
        found.push({
          action: { kind, module: module.address, type, name: label, key: picked },
          event,
          block,
          index,
          range,
        });
      }
    }
  }
  return found;
}

async function conditionHolds(condition: Expression, event: TriggerEvent, frame: Frame): Promise<boolean | undefined> {
  const refuse = (detail: string): undefined =>
    frame.module.run.fail(error("Unusable trigger condition", detail, condition.range));
  if (event.startsWith("before") && references(condition).some(({ root }) => root === "count" || root === "each"))
    return refuse(`The condition of a trigger for ${event} cannot use "count" or "each".`);
  const value = await frame.evaluate(condition);
  if (!value) return undefined;
  const converted = convert(value, boolType);
  if (!converted.ok) return refuse("It must be true or false.");
  if (converted.value.kind === "unknown")
    return refuse("The plan says which actions run, so this cannot depend on what is known only while applying.");
  return converted.value.kind === "bool" && converted.value.value;
}
