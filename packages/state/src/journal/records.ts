// What the journal holds. docs/recovery.md describes the format.
import { atOnce } from "@yuba/dag";
import { formatAddress } from "@yuba/addresses";
import { count, list, members, text, type Members } from "../format/fields.js";
import { FormatError, readJson, type Shape } from "../format/json.js";
import { RESOURCE_SHAPE, type ResourceReader } from "../format/read-resources.js";
import { readResults, STATE_SHAPE } from "../format/read.js";
import { checksText, outputsText, resourceText } from "../format/write.js";
import type { Intent, Snapshot, State, StoredInstance } from "../model.js";
import { fingerprint } from "./checksum.js";

export const JOURNAL_VERSION = 2;

export interface Header {
  readonly journal: number;
  readonly store: string;
  /** Absent from the file if the journal is sealed, since the key comes from it. */
  readonly lineage?: string;
  /** Null if the store was empty. */
  readonly serial: number | null;
}

export interface Operation {
  readonly address: string;
  readonly action: string;
  readonly deposed: string;
}

export type JournalRecord =
  | { readonly kind: "snapshot"; readonly serial: number; readonly fingerprint: string }
  | ({ readonly kind: "intent" } & Operation)
  | {
      /** A `base` came from planning; a `result` is what a provider confirmed. */
      readonly kind: "base" | "result";
      readonly address: string;
      readonly instance: StoredInstance | undefined;
      readonly settles: string;
    }
  | ({ readonly kind: "outputs" } & Pick<State, "outputs" | "checks">);

/** Tells apart the operations that may be under way on one instance. */
export function operationName({ action, deposed }: { action: string; deposed?: string }): string {
  return deposed ? `${action} ${deposed}` : action;
}

export function snapshotRecord({ serial, state }: Snapshot): string {
  return JSON.stringify({ kind: "snapshot", serial, fingerprint: fingerprint(state) });
}

export function intentRecord({ address, action, deposed }: Intent): string {
  return JSON.stringify({ kind: "intent", address: formatAddress(address), action, deposed });
}

export function instanceRecord(
  kind: "base" | "result",
  address: string,
  instance: StoredInstance | undefined,
  settles?: Intent,
): string {
  const head = JSON.stringify({ kind, address, settles: settles && operationName(settles) });
  return instance ? `${head.slice(0, -1)},"resource":${resourceText([instance])}}` : head;
}

export function outputsRecord(state: State): string {
  return `{"kind":"outputs","state":{${outputsText(state)},${checksText(state)}}}`;
}

export function groupText(records: readonly string[]): string {
  return `{"records":[${records.join(",")}]}`;
}

const GROUP_SHAPE: Shape = { records: { resource: RESOURCE_SHAPE, state: STATE_SHAPE } };

export function readGroup(json: string, reader: ResourceReader): JournalRecord[] {
  const { records } = members(readJson(json, GROUP_SHAPE), "group");
  return list(records, "records").map((record) => readRecord(members(record, "records"), reader));
}

function readRecord(fields: Members, reader: ResourceReader): JournalRecord {
  const { kind } = fields;
  const field = (name: string): string => text(fields[name], name);
  switch (kind) {
    case "snapshot":
      return { kind, serial: count(fields.serial, "serial"), fingerprint: field("fingerprint") };
    case "intent":
      return { kind, address: field("address"), action: field("action"), deposed: field("deposed") };
    case "base":
    case "result": {
      const found = new Map<string, StoredInstance>();
      if (fields.resource) atOnce(reader.read(fields.resource, found));
      const [instance] = found.values();
      return { kind, address: field("address"), instance, settles: field("settles") };
    }
    case "outputs":
      return { kind, ...readResults(members(fields.state, "state")) };
    default:
      throw new FormatError("a record is of an unknown kind");
  }
}
