import { appendFileSync, existsSync, mkdirSync, readFileSync, rmSync, writeFileSync, writeSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { wire, type WireMethod, type WireRequest, type WireResponse } from "@yuba/plugins";
import { blockType, emptyValue } from "@yuba/providers";
import { decodeJson, identical, nullValue, numberType, numberValue, objectValue, stringType } from "@yuba/values";
import { stringValue, toDouble, unknownValue, type Value } from "@yuba/values";
import { schema } from "./schema.js";

export type Handlers = { [M in WireMethod]?: (request: WireRequest<M>) => WireResponse<M> | Promise<WireResponse<M>> };

const FILE_BLOCK = schema.resource("managed", "test_file")!.block;
const FILE = blockType(FILE_BLOCK);
const DATA = blockType(schema.resource("data", "test_file")!.block);
const TOKEN = blockType(schema.resource("ephemeral", "test_token")!.block);
const { packValue, unpackValue } = wire;

const get = (object: Value, name: string): Value =>
  (object.kind === "object" && object.entries.get(name)) || nullValue();
const text = (value: Value): string | undefined => (value.kind === "string" ? value.value : undefined);
const amount = (value: Value): number => (value.kind === "number" ? toDouble(value.value) : 0);
const set = (object: Value, changes: Record<string, Value>): Value =>
  objectValue(new Map([...(object.kind === "object" ? object.entries : []), ...Object.entries(changes)]));
const failure = (summary: string, attribute: string): WireResponse<"ConfigureProvider"> => ({
  diagnostics: [{ severity: 1, summary, detail: "The test provider says so.", path: { steps: [{ attribute }] } }],
});

let settings: Value = nullValue();
const stopping = new AbortController();
const pathOf = (object: Value): string => resolve(text(get(settings, "directory")) ?? "", text(get(object, "path"))!);

export function log(line: string): void {
  const path = text(get(settings, "log")) ?? process.env.TEST_PROVIDER_LOG;
  if (path) appendFileSync(path, `${line}\n`);
}

function refreshed(object: Value): Value {
  if (!existsSync(pathOf(object))) return nullValue(FILE);
  const bytes = readFileSync(pathOf(object));
  const unset = bytes.length === 0 && get(object, "content").kind === "null";
  const content = unset ? nullValue(stringType) : stringValue(bytes.toString());
  return set(object, { id: get(object, "path"), content, size: numberValue(bytes.length) });
}

function plan(request: WireRequest<"PlanResourceChange">): WireResponse<"PlanResourceChange"> {
  const [prior, next] = [unpackValue(request.prior, FILE), unpackValue(request.next, FILE)];
  if (next.kind === "null") return { value: request.next };
  if (get(next, "path").kind === "unknown" && request.capabilities?.deferral) {
    return { value: request.next, deferred: { reason: 1 } };
  }
  const moved = !identical(get(prior, "path"), get(next, "path"));
  const rewritten = moved || !identical(get(prior, "content"), get(next, "content"));
  const planned = set(next, {
    token: nullValue(stringType),
    ...(moved && { id: unknownValue(stringType) }),
    ...(rewritten && { size: unknownValue(numberType) }),
  });
  const requiresReplace = moved && prior.kind !== "null" ? [{ steps: [{ attribute: "path" }] }] : [];
  return { value: packValue(planned, FILE), requiresReplace, private: Buffer.from("planned") };
}

async function apply(request: WireRequest<"ApplyResourceChange">): Promise<WireResponse<"ApplyResourceChange">> {
  const [prior, next] = [unpackValue(request.prior, FILE), unpackValue(request.next, FILE)];
  const action = next.kind === "null" ? "delete" : prior.kind === "null" ? "create" : "update";
  const object = action === "delete" ? prior : next;
  const fail = text(get(object, "fail"));
  if (fail === "crash") {
    writeSync(2, "[DEBUG] a log line with a secret\npanic: told to crash\n");
    process.exit(2);
  }
  const stopped = await sleep(amount(get(object, "delay_ms")), false, { signal: stopping.signal }).catch(() => true);
  if (stopped) return { value: request.prior, ...failure("Stopped", "delay_ms") };
  if (fail === action) return { value: request.prior, ...failure(`Cannot ${action}`, "fail") };

  log(`${action} ${text(get(object, "path"))}`);
  if (action === "delete") {
    rmSync(pathOf(object), { force: true });
    return { value: request.next };
  }
  mkdirSync(dirname(pathOf(object)), { recursive: true });
  writeFileSync(pathOf(object), text(get(object, "content")) ?? "");
  const answer = { value: packValue(refreshed(object), FILE), private: Buffer.from("applied") };
  return fail === "partly" ? { ...answer, ...failure("Only partly made", "fail") } : answer;
}

function lease(name: string, renewMs: number): WireResponse<"RenewEphemeralResource"> {
  const at = Date.now() + renewMs;
  const renewAt = renewMs > 0 ? { seconds: Math.floor(at / 1000), nanos: (at % 1000) * 1e6 } : undefined;
  return { renewAt, private: Buffer.from(JSON.stringify([name, renewMs])) };
}

const leaseOf = (bytes: Uint8Array | undefined): [string, number] => JSON.parse(String(bytes)) as [string, number];

export const handlers: Handlers = {
  ValidateProviderConfig: () => ({}),
  ValidateDataResourceConfig: () => ({}),
  ValidateEphemeralResourceConfig: () => ({}),
  ValidateResourceConfig({ config, capabilities }) {
    const file = unpackValue(config, FILE);
    if (get(file, "token").kind !== "null" && !capabilities?.writeOnly) return failure("Not write-only", "token");
    return text(get(file, "path")) === "" ? failure("Empty path", "path") : {};
  },
  ConfigureProvider({ config }) {
    settings = unpackValue(config, blockType(schema.provider));
    log("configure");
    return {};
  },
  UpgradeResourceState({ version = 0, stored }) {
    // Version 0 called the content "text".
    const json = version === 0 ? String(stored?.json).replace('"text":', '"content":') : String(stored?.json);
    return { value: packValue(decodeJson(json, FILE), FILE) };
  },
  ReadResource: (request) => ({
    value: packValue(refreshed(unpackValue(request.prior, FILE)), FILE),
    private: request.private,
  }),
  PlanResourceChange: plan,
  ApplyResourceChange: apply,
  ImportResourceState({ type, id = "" }) {
    const object = set(emptyValue(FILE_BLOCK), { id: stringValue(id), path: stringValue(id) });
    return { objects: [{ type, value: packValue(object, FILE) }] };
  },
  ReadDataSource({ config }) {
    const file = unpackValue(config, DATA);
    log(`read ${text(get(file, "path"))}`);
    if (!existsSync(pathOf(file))) return failure("No such file", "path");
    return { value: packValue(set(file, { content: stringValue(readFileSync(pathOf(file), "utf8")) }), DATA) };
  },
  OpenEphemeralResource({ config }) {
    const token = unpackValue(config, TOKEN);
    const name = text(get(token, "name"))!;
    log(`open ${name}`);
    const value = packValue(set(token, { value: stringValue(`token-for-${name}`) }), TOKEN);
    return { value, ...lease(name, amount(get(token, "renew_ms"))) };
  },
  RenewEphemeralResource(request) {
    log(`renew ${leaseOf(request.private)[0]}`);
    return lease(...leaseOf(request.private));
  },
  CloseEphemeralResource(request) {
    log(`close ${leaseOf(request.private)[0]}`);
    return {};
  },
  CallFunction(request) {
    const [separator, ...words] = (request.arguments ?? []).map((each) => text(unpackValue(each, stringType)));
    if (!separator) return { error: { text: "the separator is empty", argument: 0 } };
    return { value: packValue(stringValue(words.join(separator)), stringType) };
  },
  StopProvider() {
    stopping.abort();
    return {};
  },
};
