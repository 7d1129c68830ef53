import { formatAddress, type InstanceAddress, type ProviderAddress } from "@yuba/addresses";
import { atOnce, type Steps } from "@yuba/dag";
import { DiagnosticError, SourceFile, warningOf, type SourceRange } from "@yuba/diagnostics";
import { loadGraphInSteps } from "@yuba/execgraph";
import { decodeText } from "@yuba/hcl";
import { blockFromJson } from "@yuba/providers";
import type { StoredInstance, StoredObject } from "@yuba/state";
import type { Path } from "@yuba/values";
import type { Invocation, Plan, ResourceChange, SavedPlan } from "../model.js";
import { damaged, unseal } from "./envelope.js";
import type { AddressRow, ChangeRecord, HeadRecord, InstanceRecord, ObjectRow } from "./records.js";
import { ValueReader, type PathRow } from "./values.js";

/** Throws a `DiagnosticError` that names the file, with the code "unreadable-plan", for anything but a whole plan. */
export function decodePlan(bytes: Uint8Array, name: string): SavedPlan {
  return atOnce(decodePlanInSteps(bytes, name));
}

/** `decodePlan` for `paced`, from `@yuba/dag`. */
export function* decodePlanInSteps(bytes: Uint8Array, name: string): Steps<SavedPlan> {
  const [head = "", graph = "", ...records] = unseal(bytes, name);
  try {
    return yield* new PlanReader(JSON.parse(head) as HeadRecord).saved(graph, records);
  } catch (cause) {
    if (cause instanceof DiagnosticError)
      throw damaged(name, `in its execution graph, ${cause.diagnostics[0]!.detail}`);
    // The cause may quote the file, which holds secrets.
    throw damaged(name, "one of its records is malformed");
  }
}

class PlanReader {
  readonly #head: HeadRecord;
  readonly #values: ValueReader;
  readonly #providers: readonly ProviderAddress[];

  constructor(head: HeadRecord) {
    this.#head = head;
    this.#values = new ValueReader(head.types);
    this.#providers = head.providerAddresses.map(([module, source, alias, key]) => ({
      module,
      source,
      ...(alias !== null && { alias }),
      ...(key !== null && { key }),
    }));
  }

  *saved(graph: string, records: readonly string[]): Steps<SavedPlan> {
    const { modules, providers, backend, warnings, state } = this.#head;
    const files = new Map(this.#head.files.map(([path, text]) => [path, bytesOf(text)]));
    const sources = new Map<string, SourceFile>();
    const rangeOf = ([path, start, end]: readonly [string, number, number]): SourceRange => {
      if (!sources.has(path)) sources.set(path, new SourceFile(path, decodeText(files.get(path)!, path).value));
      return { file: sources.get(path)!, start, end };
    };
    return {
      plan: yield* this.#plan(graph, records),
      files,
      modules: new Map(modules),
      providers: new Map(providers),
      backend: { type: backend[0], config: this.#values.value(backend[1]), workspace: backend[2] },
      ...(warnings && {
        warnings: warnings.map(([code, summary, place]) => warningOf(code, summary, "", place && rangeOf(place))),
      }),
      ...(state && { state }),
    };
  }

  *#plan(graph: string, records: readonly string[]): Steps<Plan> {
    const [head, values] = [this.#head, this.#values];
    const [changeCount, driftCount, instanceCount] = head.counts;
    if (records.length !== changeCount + driftCount + instanceCount) throw new Error("records are missing");
    yield;
    const loadedGraph = yield* loadGraphInSteps(graph);
    const changes: ResourceChange[] = [];
    const instances: StoredInstance[] = [];
    for (const text of records) {
      if (changes.length < changeCount + driftCount) changes.push(this.#change(JSON.parse(text)));
      else instances.push(this.#instance(JSON.parse(text)));
      yield;
    }
    return {
      mode: head.mode,
      changes: changes.slice(0, changeCount),
      drift: changes.slice(changeCount),
      outputs: head.outputs.map(([name, action, before, after, sensitive]) => ({
        name,
        action,
        before: values.value(before),
        after: values.value(after),
        sensitive,
      })),
      ...(head.moduleOutputs && {
        moduleOutputs: new Map(head.moduleOutputs.map(([name, value]) => [name, values.value(value)])),
      }),
      ...(head.invocations && { invocations: head.invocations.map((row) => this.#invocation(row)) }),
      deferred: head.deferred,
      checks: head.checks,
      relevantAttributes: head.relevantAttributes.map(([address, path]) => ({
        address: addressOf(address),
        path: values.path(path),
      })),
      priorState: {
        instances: new Map(instances.map((instance) => [formatAddress(instance.address), instance])),
        outputs: new Map(
          head.priorOutputs.map(([name, value, sensitive, deprecated]) => [
            name,
            { value: values.value(value), sensitive, ...(deprecated !== null && { deprecated }) },
          ]),
        ),
        checks: head.priorChecks,
      },
      refreshChangedState: head.refreshChangedState,
      graph: loadedGraph,
      schemas: new Map(head.schemas.map(([key, version, block]) => [key, { version, block: blockFromJson(block) }])),
      variables: new Map(head.variables.map(([name, value]) => [name, values.value(value)])),
      ephemeralVariables: head.ephemeralVariables,
      targets: head.targets,
      excludes: head.excludes,
      ...(head.skippedRefreshes !== undefined && { skippedRefreshes: head.skippedRefreshes }),
      ...(head.inDoubt && { inDoubt: head.inDoubt.map(addressOf) }),
      ...(head.changedReads && { changedReads: new Map(head.changedReads) }),
      timestamp: head.timestamp,
      errored: head.errored,
    };
  }

  #change(record: ChangeRecord): ResourceChange {
    const { previousAddress, deposed, reason, validated, importing, generatedConfig } = record;
    const before = this.#values.value(record.before);
    return {
      address: addressOf(record.address),
      provider: this.#providers[record.provider]!,
      action: record.action,
      before,
      after: record.after === undefined ? before : this.#values.value(record.after),
      replacePaths: this.#paths(record.replacePaths),
      ...(previousAddress && { previousAddress: addressOf(previousAddress) }),
      ...(deposed !== undefined && { deposed }),
      ...(record.hidden && { hidden: this.#paths(record.hidden) }),
      ...(record.configuredSensitive && { configuredSensitive: this.#paths(record.configuredSensitive) }),
      ...(reason && { reason }),
      ...(record.private !== undefined && { private: bytesOf(record.private) }),
      ...(validated !== undefined && { validated }),
      ...(importing && {
        importing: {
          ...(importing.id !== undefined && { id: importing.id }),
          ...(importing.identity !== undefined && { identity: this.#values.value(importing.identity) }),
        },
      }),
      ...(generatedConfig !== undefined && { generatedConfig }),
      ...(record.recorded !== undefined && { recorded: this.#head.recorded![record.recorded]! }),
    };
  }

  #invocation([address, provider, config, trigger]: NonNullable<HeadRecord["invocations"]>[number]): Invocation {
    const { mode, ...action } = addressOf(address);
    return {
      action: { kind: "action", ...action },
      provider: this.#providers[provider]!,
      config: this.#values.value(config),
      ...(trigger && {
        trigger: { resource: addressOf(trigger[0]), event: trigger[1], block: trigger[2], index: trigger[3] },
      }),
    };
  }

  #instance([address, provider, current, deposed]: InstanceRecord): StoredInstance {
    return {
      address: addressOf(address),
      provider: this.#providers[provider]!,
      ...(current && { current: this.#object(current) }),
      deposed: new Map(deposed.map(([key, object]) => [key, this.#object(object)])),
    };
  }

  #object(row: ObjectRow): StoredObject {
    const { attributes, flatAttributes, identity, skipDestroy } = row;
    return {
      tainted: row.tainted ?? false,
      schemaVersion: row.version,
      sensitivePaths: this.#paths(row.sensitivePaths),
      dependencies: row.dependencies ?? [],
      createBeforeDestroy: row.createBeforeDestroy ?? false,
      ...(attributes !== undefined && { attributes }),
      ...(flatAttributes && { flatAttributes: new Map(flatAttributes) }),
      ...(row.private !== undefined && { private: bytesOf(row.private) }),
      ...(identity && { identity }),
      ...(skipDestroy !== undefined && { skipDestroy }),
    };
  }

  #paths(rows: readonly PathRow[] = []): Path[] {
    return rows.map((row) => this.#values.path(row));
  }
}

function addressOf([module, mode, type, name, key]: AddressRow): InstanceAddress {
  const steps = module.map((step) => ({ name: step[0], key: step[1] ?? undefined }));
  return { module: steps, mode, type, name, key: key ?? undefined };
}

function bytesOf(base64: string): Uint8Array {
  return new Uint8Array(Buffer.from(base64, "base64"));
}
