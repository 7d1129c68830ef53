import type { InstanceAddress, ProviderAddress } from "@yuba/addresses";
import { atOnce, type Steps } from "@yuba/dag";
import { saveGraphInSteps } from "@yuba/execgraph";
import { blockToJson } from "@yuba/providers";
import type { StoredInstance, StoredObject } from "@yuba/state";
import type { Path } from "@yuba/values";
import type { Recorded, ResourceChange, SavedPlan } from "../model.js";
import { seal } from "./envelope.js";
import type { AddressRow, ChangeRecord, HeadRecord, InstanceRecord, ObjectRow, ProviderRow } from "./records.js";
import { ValueWriter, type PathRow } from "./values.js";

/** The bytes of a plan file. They hold sensitive values in the clear; an ephemeral one is the caller's bug. */
export function encodePlan(saved: SavedPlan): Uint8Array {
  return atOnce(encodePlanInSteps(saved));
}

/** `encodePlan` for `paced`, from `@yuba/dag`. */
export function* encodePlanInSteps(saved: SavedPlan): Steps<Uint8Array> {
  const { changes, drift, priorState, graph } = saved.plan;
  const writer = new PlanWriter();
  const graphText = yield* saveGraphInSteps(graph);
  function* records(): Generator<string> {
    yield graphText;
    for (const change of changes.concat(drift)) yield JSON.stringify(writer.change(change));
    for (const instance of priorState.instances.values()) yield JSON.stringify(writer.instance(instance));
  }
  return yield* seal(() => JSON.stringify(writer.head(saved)), records());
}

class PlanWriter {
  readonly #values = new ValueWriter();
  readonly #providers: ProviderRow[] = [];
  readonly #providerIds = new Map<string, number>();
  /** The instances of one block share one of these. */
  readonly #recorded = new Map<Recorded, number>();

  head({ plan, files, modules, providers, backend, warnings, state }: SavedPlan): HeadRecord {
    const values = this.#values;
    return {
      counts: [plan.changes.length, plan.drift.length, plan.priorState.instances.size],
      types: values.types,
      providerAddresses: this.#providers,
      mode: plan.mode,
      outputs: plan.outputs.map(({ name, action, before, after, sensitive }) => [
        name,
        action,
        values.value(before),
        values.value(after),
        sensitive,
      ]),
      recorded: [...this.#recorded.keys()],
      moduleOutputs:
        plan.moduleOutputs && Array.from(plan.moduleOutputs, ([name, value]) => [name, values.value(value)]),
      invocations: plan.invocations?.map(({ action, provider, config, trigger }) => {
        const row = [
          addressRow({ ...action, mode: "managed" }),
          this.#provider(provider),
          values.value(config),
        ] as const;
        return trigger
          ? [...row, [addressRow(trigger.resource), trigger.event, trigger.block, trigger.index]]
          : [...row];
      }),
      deferred: plan.deferred,
      checks: plan.checks,
      relevantAttributes: plan.relevantAttributes.map(({ address, path }) => [addressRow(address), values.path(path)]),
      priorOutputs: Array.from(plan.priorState.outputs, ([name, { value, sensitive, deprecated }]) => [
        name,
        values.value(value),
        sensitive,
        deprecated ?? null,
      ]),
      priorChecks: plan.priorState.checks,
      refreshChangedState: plan.refreshChangedState,
      schemas: Array.from(plan.schemas, ([key, { version, block }]) => [key, version, blockToJson(block)]),
      variables: Array.from(plan.variables, ([name, value]) => [name, values.value(value)]),
      ephemeralVariables: plan.ephemeralVariables,
      targets: plan.targets,
      excludes: plan.excludes,
      skippedRefreshes: plan.skippedRefreshes,
      inDoubt: plan.inDoubt?.map(addressRow),
      changedReads: plan.changedReads && [...plan.changedReads],
      warnings: warnings?.map(({ code, summary, subject }) =>
        subject && files.has(subject.file.name)
          ? [code, summary, [subject.file.name, subject.start, subject.end]]
          : [code, summary],
      ),
      timestamp: plan.timestamp,
      errored: plan.errored,
      files: Array.from(files, ([path, bytes]) => [path, base64(bytes)]),
      modules: [...modules],
      providers: [...providers],
      backend: [backend.type, values.value(backend.config), backend.workspace],
      state,
    };
  }

  change(change: ResourceChange): ChangeRecord {
    const { before, after, previousAddress, importing, recorded } = change;
    if (recorded && !this.#recorded.has(recorded)) this.#recorded.set(recorded, this.#recorded.size);
    const values = this.#values;
    return {
      address: addressRow(change.address),
      previousAddress: previousAddress && addressRow(previousAddress),
      deposed: change.deposed,
      provider: this.#provider(change.provider),
      action: change.action,
      reason: change.reason,
      before: values.value(before),
      after: after === before ? undefined : values.value(after),
      hidden: change.hidden?.map((path) => values.path(path)),
      configuredSensitive: change.configuredSensitive?.map((path) => values.path(path)),
      replacePaths: this.#paths(change.replacePaths),
      private: change.private && base64(change.private),
      validated: change.validated,
      importing: importing && { id: importing.id, identity: importing.identity && values.value(importing.identity) },
      generatedConfig: change.generatedConfig,
      recorded: recorded && this.#recorded.get(recorded),
    };
  }

  instance({ address, provider, current, deposed }: StoredInstance): InstanceRecord {
    return [
      addressRow(address),
      this.#provider(provider),
      current ? this.#object(current) : null,
      Array.from(deposed, ([key, object]) => [key, this.#object(object)]),
    ];
  }

  #object(object: StoredObject): ObjectRow {
    return {
      version: object.schemaVersion,
      attributes: object.attributes,
      flatAttributes: object.flatAttributes && [...object.flatAttributes],
      tainted: object.tainted || undefined,
      sensitivePaths: this.#paths(object.sensitivePaths),
      private: object.private && base64(object.private),
      identity: object.identity,
      dependencies: object.dependencies.length > 0 ? object.dependencies : undefined,
      createBeforeDestroy: object.createBeforeDestroy || undefined,
      skipDestroy: object.skipDestroy,
    };
  }

  #paths(paths: readonly Path[]): PathRow[] | undefined {
    return paths.length > 0 ? paths.map((path) => this.#values.path(path)) : undefined;
  }

  #provider({ module, source, alias, key }: ProviderAddress): number {
    const row: ProviderRow = [module, source, alias ?? null, key ?? null];
    const spelling = JSON.stringify(row);
    let id = this.#providerIds.get(spelling);
    if (id === undefined) this.#providerIds.set(spelling, (id = this.#providers.push(row) - 1));
    return id;
  }
}

function addressRow({ module, mode, type, name, key }: InstanceAddress): AddressRow {
  return [module.map((step) => [step.name, step.key ?? null]), mode, type, name, key ?? null];
}

function base64(bytes: Uint8Array): string {
  return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length).toString("base64");
}
