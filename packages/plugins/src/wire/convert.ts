// Between the protocol's small messages and the models.
import type { DeferralReason, ProviderDiagnostic, RawObject } from "@yuba/providers";
import { decodeJson, decodeMsgpack, encodeMsgpack, nullValue, numberValue, stringValue } from "@yuba/values";
import type { Path, PathStep, Type, Value } from "@yuba/values";
import type { DEFERRED, DIAGNOSTIC, PATH, RAW_STATE, TIMESTAMP, VALUE } from "./methods.js";
import type { Data } from "./protobuf.js";

const WARNING = 2;
const REASONS = ["unknown", "resource_config_unknown", "provider_config_unknown", "absent_prereq"] as const;

export function toText(bytes: Uint8Array | undefined): string {
  return bytes ? Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length).toString() : "";
}

export function packValue(value: Value, type: Type): Data<typeof VALUE> {
  return { msgpack: encodeMsgpack(value, type) };
}

export function unpackValue(packed: Data<typeof VALUE> | undefined, type: Type): Value {
  if (packed?.msgpack?.length) return decodeMsgpack(packed.msgpack, type);
  return packed?.json?.length ? decodeJson(toText(packed.json), type) : nullValue(type);
}

export function packStored({ json, flatmap }: RawObject): Data<typeof RAW_STATE> {
  return {
    json: json === undefined ? undefined : Buffer.from(json),
    flatmap: flatmap && Array.from(flatmap, ([key, value]) => ({ key, value })),
  };
}

/** A copy, so that a few kept bytes do not hold on to the buffer that they arrived in. */
export function unpackPrivate(bytes: Uint8Array | undefined): Uint8Array | undefined {
  return bytes?.length ? new Uint8Array(bytes) : undefined;
}

export function unpackPath({ steps = [] }: Data<typeof PATH>): Path {
  return steps.map(({ attribute, key, index = 0 }): PathStep => {
    if (attribute !== undefined) return { kind: "attribute", name: attribute };
    return { kind: "index", key: key === undefined ? numberValue(index) : stringValue(key) };
  });
}

export function unpackDiagnostics(packed: readonly Data<typeof DIAGNOSTIC>[] = []): ProviderDiagnostic[] {
  return packed.map(({ severity, summary = "", detail = "", path }) => ({
    severity: severity === WARNING ? "warning" : "error",
    summary,
    detail,
    ...(path?.steps && { path: unpackPath(path) }),
  }));
}

export function unpackDeferral(packed: Data<typeof DEFERRED> | undefined): DeferralReason | undefined {
  return packed && (REASONS[packed.reason ?? 0] ?? "unknown");
}

export function unpackTime(packed: Data<typeof TIMESTAMP> | undefined): Date | undefined {
  return packed && new Date((packed.seconds ?? 0) * 1000 + (packed.nanos ?? 0) / 1e6);
}
