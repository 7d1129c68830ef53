import { compareKeys, formatModule, formatProvider, type ProviderAddress } from "@yuba/addresses";
import type { Steps } from "@yuba/dag";
import { LANGUAGE_VERSION } from "@yuba/diagnostics";
import { compareStrings, type Path } from "@yuba/values";
import type {
  CheckResult,
  EmptyResource,
  Snapshot,
  State,
  StoredInstance,
  StoredObject,
  StoredOutput,
} from "../model.js";
import { escaped, readJson, toJson } from "./json.js";
import { writeDynamic, writeTyped } from "./values.js";

/** Models are immutable, so their text is made once however many snapshots hold them. */
function cached<Key extends object>(format: (key: Key) => string): (key: Key) => string {
  const texts = new WeakMap<Key, string>();
  return (key) => {
    let text = texts.get(key);
    if (text === undefined) texts.set(key, (text = format(key)));
    return text;
  };
}

const byKey = (a: readonly [string, unknown], b: readonly [string, unknown]): number => compareStrings(a[0], b[0]);
const providerText = cached((provider: ProviderAddress) => toJson(formatProvider(provider)));

function pathText(path: Path): string {
  const steps = path.map((step) =>
    step.kind === "attribute"
      ? `{"type":"get_attr","value":${toJson(step.name)}}`
      : `{"type":"index","value":${writeDynamic(step.key)}}`,
  );
  return `[${steps.join(",")}]`;
}

function attributesText({ attributes, flatAttributes }: StoredObject): string {
  if (attributes === undefined && flatAttributes?.size) {
    const entries = [...flatAttributes].sort(byKey).map(([key, value]) => `${toJson(key)}:${toJson(value)}`);
    return `"attributes_flat":{${entries.join(",")}}`;
  }
  // The journal keeps to one line for each group of records.
  const compact = attributes?.includes("\n") ? (readJson(attributes, "text") as string) : attributes;
  return `"attributes":${escaped(compact ?? "{}")}`;
}

/** The members that depend on neither the object's address nor its status. */
export function objectText(object: StoredObject): string {
  let text = `"schema_version":${object.schemaVersion},${attributesText(object)}`;
  text += `,"sensitive_attributes":[${object.sensitivePaths.map(pathText).join(",")}]`;
  if (object.private?.length) text += `,"private":"${Buffer.from(object.private).toString("base64")}"`;
  if (object.dependencies.length > 0) text += `,"dependencies":${toJson(object.dependencies)}`;
  if (object.createBeforeDestroy) text += ',"create_before_destroy":true';
  if (object.skipDestroy) text += ',"skip_destroy":true';
  const { identity } = object;
  return identity ? `${text},"identity":${escaped(identity.json)},"identity_schema_version":${identity.version}` : text;
}

/** One entry of `instances` for each object. */
export function instanceText({ address, current, deposed }: StoredInstance, provider?: ProviderAddress): string {
  const start = address.key === undefined ? "{" : `{"index_key":${toJson(address.key)},`;
  const own = provider ? `"provider":${providerText(provider)},` : "";
  const entry = (object: StoredObject, key: string): string =>
    `${start}${object.tainted ? '"status":"tainted",' : ""}${key}${own}${objectText(object)}}`;
  if (current && deposed.size === 0) return entry(current, "");
  const entries = [...deposed].sort(byKey).map(([key, object]) => entry(object, `"deposed":${toJson(key)},`));
  return (current ? [entry(current, ""), ...entries] : entries).join(",");
}

/** Takes the instances of one resource, in order. */
export function resourceText(instances: readonly StoredInstance[]): string {
  return [...resourceParts(instances)].join("");
}

function* resourceParts(instances: readonly StoredInstance[], empty?: EmptyResource): Generator<string> {
  // The format gives a resource one provider block, so if a partial apply left two, the first live instance decides.
  const { address, provider: shared } = instances.find(({ current }) => current) ?? instances[0] ?? empty!;
  const keyed = instances.some(({ provider }) => provider.key !== undefined);
  const module = address.module.length > 0 ? `"module":${toJson(formatModule(address.module))},` : "";
  const name = `"mode":"${address.mode}","type":${toJson(address.type)},"name":${toJson(address.name)}`;
  yield `{${module}${name},${keyed ? "" : `"provider":${providerText(shared)},`}"instances":[`;
  for (const [at, each] of instances.entries())
    yield (at > 0 ? "," : "") + instanceText(each, keyed ? { ...shared, key: each.provider.key } : undefined);
  yield "]}";
}

function* resourcesParts({ instances, emptyResources = [] }: State): Generator<string> {
  const order = ({ module, mode, type, name }: EmptyResource["address"]): string =>
    `${formatModule(module)}\0${mode}\0${type}\0${name}`;
  const empties = new Map(emptyResources.map((empty) => [order(empty.address), empty]));
  const resources = new Map(Array.from(empties.keys(), (key): [string, StoredInstance[]] => [key, []]));
  for (const instance of instances.values()) {
    if (instance.address.mode === "ephemeral") continue;
    const key = order(instance.address);
    const group = resources.get(key);
    if (group) group.push(instance);
    else resources.set(key, [instance]);
  }
  const inOrder = (all: StoredInstance[]): StoredInstance[] =>
    all.sort((a, b) => compareKeys(a.address.key, b.address.key));
  for (const [at, [key, all]] of [...resources].sort(byKey).entries()) {
    if (at > 0) yield ",";
    yield* resourceParts(inOrder(all), empties.get(key));
  }
}

const outputText = cached(({ value, sensitive, deprecated }: StoredOutput): string => {
  const notes = `${sensitive ? ',"sensitive":true' : ""}${deprecated ? `,"deprecated":${toJson(deprecated)}` : ""}`;
  return `{${writeTyped(value)}${notes}}`;
});

export function outputsText({ outputs }: State): string {
  const entries = [...outputs].sort(byKey).map(([name, output]) => `${toJson(name)}:${outputText(output)}`);
  return `"outputs":{${entries.join(",")}}`;
}

function checkEntry({ kind, address, status, objects = [] }: CheckResult): unknown {
  const entries = objects.map((object) => ({
    object_addr: object.address,
    status: object.status,
    failure_messages: object.failures.length > 0 ? object.failures : undefined,
  }));
  return { object_kind: kind, config_addr: address, status, objects: entries.length > 0 ? entries : null };
}

export function checksText({ checks }: Pick<State, "checks">): string {
  return `"check_results":${checks.length > 0 ? toJson(checks.map(checkEntry)) : "null"}`;
}

function* stateParts({ state, lineage, serial }: Snapshot): Generator<string> {
  const head = `"version":4,"terraform_version":"${LANGUAGE_VERSION}","serial":${serial},"lineage":${toJson(lineage)}`;
  yield `{${head},${outputsText(state)},"resources":[`;
  yield* resourcesParts(state);
  yield `],${checksText(state)}}\n`;
}

/** Format 4, byte for byte as OpenTofu writes it. */
export function formatState(snapshot: Snapshot): string {
  return [...stateParts(snapshot)].join("");
}

/** Small enough to be collected young. */
const BATCH = 2 ** 16;

/** The same as bytes, without ever holding the whole text. */
export function* encodeState(snapshot: Snapshot): Steps<Uint8Array> {
  const batches: Buffer[] = [];
  let text = "";
  for (const part of stateParts(snapshot)) {
    text += part;
    if (text.length < BATCH) continue;
    batches.push(Buffer.from(text));
    text = "";
    yield;
  }
  return Buffer.concat([...batches, Buffer.from(text)]);
}
