// Between the protocol's small messages and the models.
import type { DeferralReason, ProviderDiagnostic, RawObject } from "@yuba/providers";
import {
  decodeJson,
  decodeMsgpack,
  encodeMsgpack,
  nullValue,
  numberValue,
  stringValue,
  toSafeInteger,
} from "@yuba/values";
import type { Path, PathStep, Type, Value } from "@yuba/values";
import type { DEFERRED, DIAGNOSTIC, PATH, RAW_STATE, TIMESTAMP, VALUE } from "./methods.js";
import type { Data } from "./protobuf.js";

const [ERROR, WARNING] = [1, 2];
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

export function unpackStored({
  version = 0,
  stored = {},
}: {
  version?: number;
  stored?: Data<typeof RAW_STATE>;
}): RawObject {
  const flatmap = stored.flatmap && new Map(stored.flatmap.map(({ key = "", value = "" }) => [key, value]));
  return { version, json: toText(stored.json) || undefined, flatmap };
}

/** A copy, so that a few kept bytes do not hold on to the buffer that they arrived in. */
export function unpackPrivate(bytes: Uint8Array | undefined): Uint8Array | undefined {
  return bytes?.length ? new Uint8Array(bytes) : undefined;
}

export function packPath(path: Path): Data<typeof PATH> {
  return {
    steps: path.map((step) => {
      if (step.kind === "attribute") return { attribute: step.name };
      if (step.key.kind === "string") return { key: step.key.value };
      return { index: step.key.kind === "number" ? toSafeInteger(step.key.value) : undefined };
    }),
  };
}

export function unpackPath({ steps = [] }: Data<typeof PATH>): Path {
  return steps.map(({ attribute, key, index = 0 }): PathStep => {
    if (attribute !== undefined) return { kind: "attribute", name: attribute };
    return { kind: "index", key: key === undefined ? numberValue(index) : stringValue(key) };
  });
}

export function packDiagnostics(diagnostics: readonly ProviderDiagnostic[]): Data<typeof DIAGNOSTIC>[] {
  return diagnostics.map(({ severity, summary, detail, path }) => ({
    severity: severity === "error" ? ERROR : WARNING,
    summary,
    detail,
    path: path && packPath(path),
  }));
}

export function unpackDiagnostics(packed: readonly Data<typeof DIAGNOSTIC>[] = []): ProviderDiagnostic[] {
  return packed.map(({ severity, summary = "", detail = "", path }) => ({
    severity: severity === WARNING ? "warning" : "error",
    code: "provider-reported",
    summary,
    detail,
    ...(path?.steps && { path: unpackPath(path) }),
  }));
}

export function packDeferral(reason: DeferralReason | undefined): Data<typeof DEFERRED> | undefined {
  return reason && { reason: REASONS.indexOf(reason) };
}

export function unpackDeferral(packed: Data<typeof DEFERRED> | undefined): DeferralReason | undefined {
  return packed && (REASONS[packed.reason ?? 0] ?? "unknown");
}

export function unpackTime(packed: Data<typeof TIMESTAMP> | undefined): Date | undefined {
  return packed && new Date((packed.seconds ?? 0) * 1000 + (packed.nanos ?? 0) / 1e6);
}
