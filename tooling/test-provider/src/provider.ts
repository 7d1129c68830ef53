import { appendFileSync, existsSync, mkdirSync, readFileSync, rmSync, writeFileSync, writeSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { error } from "@yuba/diagnostics";
import { blockType, emptyValue } from "@yuba/providers";
import type { Answer, ChangeRequest, ObjectAnswer, PrivateData, Provider, Renewal } from "@yuba/providers";
import { decodeJson, identical, nullValue, numberType, numberValue, objectValue, stringType } from "@yuba/values";
import { stringValue, toDouble, unknownValue, type Path, type Value } from "@yuba/values";
import { schema } from "./schema.js";

const FILE_BLOCK = schema.resource("managed", "test_file")!.block;
const FILE = blockType(FILE_BLOCK);

const get = (object: Value, name: string): Value =>
  (object.kind === "object" && object.entries.get(name)) || nullValue();
const text = (value: Value): string | undefined => (value.kind === "string" ? value.value : undefined);
const amount = (value: Value): number => (value.kind === "number" ? toDouble(value.value) : 0);
const set = (object: Value, changes: Record<string, Value>): Value =>
  objectValue(new Map([...(object.kind === "object" ? object.entries : []), ...Object.entries(changes)]));
const pathTo = (name: string): Path => [{ kind: "attribute", name }];
const failure = (summary: string, attribute: string): Answer => ({
  diagnostics: [{ ...error(summary, "The test provider says so."), path: pathTo(attribute) }],
});
const FINE: Answer = { diagnostics: [] };

let mayDefer = false;
let settings: Value = nullValue();
const stopping = new AbortController();
const pathOf = (object: Value): string => resolve(text(get(settings, "directory")) ?? "", text(get(object, "path"))!);

function log(line: string): void {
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

async function plan({ prior, next }: ChangeRequest): ReturnType<Provider["plan"]> {
  if (next.kind === "null") return { ...FINE, value: next };
  if (get(next, "path").kind === "unknown" && mayDefer)
    return { ...FINE, value: next, deferred: "resource_config_unknown" };
  const moved = !identical(get(prior, "path"), get(next, "path"));
  const rewritten = moved || !identical(get(prior, "content"), get(next, "content"));
  const planned = set(next, {
    token: nullValue(stringType),
    ...(moved && { id: unknownValue(stringType) }),
    ...(rewritten && { size: unknownValue(numberType) }),
  });
  const requiresReplace = moved && prior.kind !== "null" ? [pathTo("path")] : [];
  return { ...FINE, value: planned, requiresReplace, private: Buffer.from("planned") };
}

async function apply({ prior, next }: ChangeRequest): Promise<ObjectAnswer> {
  const action = next.kind === "null" ? "delete" : prior.kind === "null" ? "create" : "update";
  const object = action === "delete" ? prior : next;
  const fail = text(get(object, "fail"));
  if (fail === "crash") {
    writeSync(2, "[DEBUG] a log line with a secret\npanic: told to crash\n");
    process.exit(2);
  }
  const stopped = await sleep(amount(get(object, "delay_ms")), false, { signal: stopping.signal }).catch(() => true);
  if (stopped) return { value: prior, ...failure("Stopped", "delay_ms") };
  if (fail === action) return { value: prior, ...failure(`Cannot ${action}`, "fail") };

  log(`${action} ${text(get(object, "path"))}`);
  if (action === "delete") {
    rmSync(pathOf(object), { force: true });
    return { ...FINE, value: next };
  }
  mkdirSync(dirname(pathOf(object)), { recursive: true });
  writeFileSync(pathOf(object), text(get(object, "content")) ?? "");
  const answer = { ...FINE, value: refreshed(object), private: Buffer.from("applied") };
  return fail === "partly" ? { ...answer, ...failure("Only partly made", "fail") } : answer;
}

function lease(name: string, renewMs: number): Renewal {
  const renewAt = renewMs > 0 ? new Date(Date.now() + renewMs) : undefined;
  return { ...FINE, renewAt, private: Buffer.from(JSON.stringify([name, renewMs])) };
}

const leaseOf = (bytes: PrivateData): [string, number] =>
  JSON.parse(Buffer.from(bytes!).toString()) as [string, number];

export const provider: Provider = {
  async schema(options) {
    if (options?.live) log("schema");
    return schema;
  },
  validateConfig: async () => FINE,
  validateResource: async ({ mode, config }) =>
    mode === "managed" && text(get(config, "path")) === "" ? failure("Empty path", "path") : FINE,
  async configure(config, options) {
    settings = config;
    mayDefer = options?.allowDeferral ?? false;
    log("configure");
    return FINE;
  },
  async upgrade({ stored: { version, json = "" } }) {
    // Version 0 called the content "text".
    return { ...FINE, value: decodeJson(version === 0 ? json.replace('"text":', '"content":') : json, FILE) };
  },
  move: async () => ({
    value: nullValue(FILE),
    diagnostics: [error("Unsupported move", "The test provider says so.")],
  }),
  refresh: async (request) => ({ ...FINE, value: refreshed(request.prior), private: request.private }),
  plan,
  apply,
  async import({ type, id = "" }) {
    const value = set(emptyValue(FILE_BLOCK), { id: stringValue(id), path: stringValue(id) });
    return { ...FINE, objects: [{ type, value }] };
  },
  async read({ config }) {
    log(`read ${text(get(config, "path"))}`);
    if (!existsSync(pathOf(config))) return { value: nullValue(), ...failure("No such file", "path") };
    return { ...FINE, value: set(config, { content: stringValue(readFileSync(pathOf(config), "utf8")) }) };
  },
  async open({ config }) {
    const name = text(get(config, "name"))!;
    log(`open ${name}`);
    const value = set(config, { value: stringValue(`token-for-${name}`) });
    return { value, ...lease(name, amount(get(config, "renew_ms"))) };
  },
  async renew(request) {
    log(`renew ${leaseOf(request.private)[0]}`);
    return lease(...leaseOf(request.private));
  },
  async release(request) {
    log(`close ${leaseOf(request.private)[0]}`);
    return FINE;
  },
  async call(request) {
    const [separator, ...words] = request.arguments.map(text);
    return separator ? { value: stringValue(words.join(separator)) } : { error: "the separator is empty", argument: 0 };
  },
  stop: async () => stopping.abort(),
  close: async () => {},
};
