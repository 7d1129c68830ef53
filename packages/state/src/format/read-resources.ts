import {
  formatDeclaration,
  formatKey,
  formatResource,
  parseAddress,
  parseModuleAddress,
  type InstanceAddress,
  type InstanceKey,
  type ModuleAddress,
  type ProviderAddress,
} from "@yuba/addresses";
import { eachInSteps, type Steps } from "@yuba/dag";
import type { Path, PathStep } from "@yuba/values";
import type { EmptyResource, StoredInstance, StoredObject } from "../model.js";
import { count, flag, list, members, text, textMap, type Members } from "./fields.js";
import { FormatError, type Shape } from "./json.js";
import { readProvider } from "./providers.js";
import { readDynamic } from "./values.js";

export const RESOURCE_SHAPE: Shape = {
  instances: { attributes: "text", identity: "text", sensitive_attributes: { value: "text" } },
};

const NOTHING_DEPOSED: ReadonlyMap<string, StoredObject> = new Map();
const NONE: readonly never[] = [];

/** The same few addresses recur throughout a state, so each is parsed once. */
function remembered<T>(read: (text: string) => T): (text: string) => T {
  const known = new Map<string, T>();
  return (key) => {
    let value = known.get(key);
    if (value === undefined) known.set(key, (value = read(key)));
    return value;
  };
}

function readModule(address: string): ModuleAddress {
  const module = parseModuleAddress(address);
  if (!module) throw new FormatError(`${JSON.stringify(address)} is not a module's address`);
  return module;
}

function readDependency(written: string): string {
  if (/^(module\.[a-z_][\w-]*\.)*(?!module\.|data\.|ephemeral\.)[a-z_][\w-]*\.[a-z_][\w-]*$/i.test(written)) {
    return written;
  }
  const address = parseAddress(written).value;
  if (address && address.key === undefined) return formatDeclaration(address);
  throw new FormatError(`the dependency ${JSON.stringify(written)} is not a resource's address`);
}

function readKey(key: unknown): InstanceKey {
  if (key === null || key === undefined) return undefined;
  if (typeof key === "string") return key;
  if (typeof key === "number") return Math.trunc(key);
  throw new FormatError('"index_key" must be a string or a number');
}

function readPath(steps: unknown): Path {
  return list(steps, "sensitive_attributes").map((each): PathStep => {
    const step = members(each, "sensitive_attributes");
    const json = text(step.value, "value") || "null";
    if (step.type === "get_attr") return { kind: "attribute", name: text(JSON.parse(json), "value") };
    if (step.type === "index") return { kind: "index", key: readDynamic(json) };
    throw new FormatError('a step in "sensitive_attributes" is neither "get_attr" nor "index"');
  });
}

function readPrivate(value: unknown): Uint8Array | undefined {
  const base64 = text(value, "private");
  if (/[^\w+/=\r\n]/.test(base64)) throw new FormatError('"private" must be base64');
  return base64 ? Buffer.from(base64, "base64") : undefined;
}

/** Reads entries of a state's `resources`. */
export class ResourceReader {
  readonly empty: EmptyResource[] = [];
  readonly #module = remembered(readModule);
  readonly #provider = remembered(readProvider);
  readonly #dependency = remembered(readDependency);

  *read(entry: unknown, into: Map<string, StoredInstance>): Steps<void> {
    const resource = members(entry, "resources");
    const { mode } = resource;
    const [type, name] = [text(resource.type, "type"), text(resource.name, "name")];
    if (mode !== "managed" && mode !== "data") throw new FormatError(`${type}.${name} has an unknown mode`);
    const module = this.#module(text(resource.module, "module"));
    const prefix = formatResource({ module, mode, type, name });
    try {
      const shared = text(resource.provider, "provider");
      const entries = list(resource.instances, "instances");
      if (entries.length === 0 && shared)
        this.empty.push({ address: { module, mode, type, name }, provider: this.#provider(shared) });
      yield* eachInSteps(entries, (each) => {
        const fields = members(each, "instances");
        const provider = text(fields.provider, "provider") || shared;
        if (!provider) throw new FormatError("no provider is named");
        const address: InstanceAddress = { module, mode, type, name, key: readKey(fields.index_key) };
        const id = prefix + formatKey(address.key);
        into.set(id, this.#withObject(into.get(id), address, this.#provider(provider), fields));
      });
      yield;
    } catch (cause) {
      throw cause instanceof FormatError ? new FormatError(`in ${prefix}, ${cause.message}`) : cause;
    }
  }

  #withObject(
    known: StoredInstance | undefined,
    address: InstanceAddress,
    provider: ProviderAddress,
    fields: Members,
  ): StoredInstance {
    const [object, key] = [this.#object(fields), text(fields.deposed, "deposed")];
    if (key ? known?.deposed.has(key) : known?.current) {
      throw new FormatError(`the instance ${formatKey(address.key) || "with no key"} appears twice`);
    }
    if (!key) return { address, provider, current: object, deposed: known?.deposed ?? NOTHING_DEPOSED };
    if (key.length !== 8) throw new FormatError("a deposed key does not have eight characters");
    return { ...(known ?? { address, provider }), deposed: new Map(known?.deposed).set(key, object) };
  }

  #object(fields: Members): StoredObject {
    const status = text(fields.status, "status");
    if (status !== "" && status !== "tainted") throw new FormatError(`the status ${JSON.stringify(status)} is unknown`);
    const flat = fields.attributes === undefined && (fields.attributes_flat ?? undefined) !== undefined;
    const identity = text(fields.identity, "identity");
    const paths = list(fields.sensitive_attributes, "sensitive_attributes");
    const dependencies = list(fields.dependencies, "dependencies");
    return {
      tainted: status === "tainted",
      schemaVersion: count(fields.schema_version, "schema_version"),
      attributes: flat ? undefined : text(fields.attributes, "attributes") || "{}",
      flatAttributes: flat ? textMap(fields.attributes_flat, "attributes_flat") : undefined,
      sensitivePaths: paths.length > 0 ? paths.map(readPath) : NONE,
      private: readPrivate(fields.private),
      ...(identity &&
        identity !== "null" && {
          identity: { version: count(fields.identity_schema_version, "identity_schema_version"), json: identity },
        }),
      dependencies: dependencies.map((each) => this.#dependency(text(each, "dependencies"))),
      createBeforeDestroy: flag(fields.create_before_destroy, "create_before_destroy"),
      ...(flag(fields.skip_destroy, "skip_destroy") && { skipDestroy: true }),
    };
  }
}
