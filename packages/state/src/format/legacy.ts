// Formats 1 to 3, which nest resources in modules and hold attributes as flat strings.
import { formatModulePath, inModule } from "@yuba/addresses";
import { compareStrings } from "@yuba/values";
import { flag, list, members, text, textMap, type Members } from "./fields.js";
import { FormatError, toJson, type Shape } from "./json.js";
import { guessType } from "./values.js";

export const LEGACY_MODULE_SHAPE: Shape = { outputs: { "*": { value: "text" } } };

/** The same state as a format 4 document. */
export function upgradeDocument(document: Members, version: number): Members {
  const resources: Members[] = [];
  let outputs: Members = {};
  for (const entry of list(document.modules, "modules")) {
    const module = members(entry, "modules");
    const [root = version === 1 ? "root" : "", ...path] = list(module.path, "path").map((name) => text(name, "path"));
    if (root !== "root") throw new FormatError('a module\'s path does not start with "root"');
    for (const [name, resource] of Object.entries(members(module.resources, "resources"))) {
      resources.push(upgradeResource(formatModulePath(path), name, members(resource, name), version));
    }
    if (path.length === 0) outputs = upgradeOutputs(members(module.outputs, "outputs"), version);
  }
  return { serial: document.serial, lineage: version === 1 ? "" : document.lineage, outputs, resources };
}

function upgradeOutputs(outputs: Members, version: number): Members {
  const upgraded = Object.entries(outputs).map(([name, output]) => {
    const fields = version === 1 ? { value: toJson(text(output, name)) } : members(output, name);
    const value = text(fields.value, "value") || "null";
    return [name, { ...fields, value, type: guessType(value) }];
  });
  return Object.fromEntries(upgraded) as Members;
}

function upgradeResource(module: string, written: string, resource: Members, version: number): Members {
  const [, data, type, name, index] = /^(data\.)?([^.]+)\.([^.]+)(?:\.(\d+))?$/.exec(written) ?? [];
  if (type === undefined) throw new FormatError(`${JSON.stringify(written)} is not a resource's address`);
  const provider = text(resource.provider, "provider") || type.split("_")[0]!;
  const index_key = index === undefined ? undefined : Number(index);
  const instances = list(resource.deposed, "deposed").map((object, i): Members => {
    return { ...upgradeObject(object, version), index_key, deposed: (i + 1).toString(16).padStart(8, "0") };
  });
  if (resource.primary) instances.push({ ...upgradeObject(resource.primary, version), index_key });
  return {
    module,
    mode: data ? "data" : "managed",
    type,
    name,
    provider: provider.includes("provider.") ? provider : inModule(module, `provider.${provider}`),
    instances,
  };
}

function upgradeObject(entry: unknown, version: number): Members {
  const object = members(entry, "primary");
  const attributes = textMap(object.attributes, "attributes");
  if (version < 3) tellMapsFromLists(attributes);
  const id = text(object.id, "id");
  if (id && !attributes.get("id")) attributes.set("id", id);

  const { schema_version: written, ...others } = members(object.meta, "meta");
  const versioned = typeof written === "number" || (typeof written === "string" && /^\d+$/.test(written));
  const meta = versioned ? others : members(object.meta, "meta");
  return {
    status: version > 1 && flag(object.tainted, "tainted") ? "tainted" : "",
    schema_version: versioned ? Math.trunc(Number(written)) : 0,
    attributes_flat: object.attributes || id ? Object.fromEntries(attributes) : undefined,
    private: Object.keys(meta).length > 0 ? Buffer.from(toJson(withSortedKeys(meta))).toString("base64") : undefined,
  };
}

/** Before format 3 both kept their size under `#`. A map now uses `%`, and an empty one of either is left out. */
function tellMapsFromLists(attributes: Map<string, string>): void {
  const prefixes = [...attributes.keys()].filter((key) => key.endsWith(".#")).map((key) => key.slice(0, -1));
  for (const prefix of prefixes.sort()) {
    const sizeKey = `${prefix}#`;
    const elements = [...attributes.keys()].filter((key) => key.startsWith(prefix) && key !== sizeKey);
    const isMap = elements.some((key) => !/^[+-]?\d+(\.|$)/.test(key.slice(prefix.length)));
    if (isMap) attributes.set(`${prefix}%`, attributes.get(sizeKey)!);
    if (isMap || elements.length === 0) attributes.delete(sizeKey);
  }
}

function withSortedKeys(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(withSortedKeys);
  if (typeof value !== "object" || value === null) return value;
  const entries = Object.entries(value).sort(([a], [b]) => compareStrings(a, b));
  return Object.fromEntries(entries.map(([key, each]) => [key, withSortedKeys(each)]));
}
