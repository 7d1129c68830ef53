import { compareStrings } from "@yuba/values";

/** A number from `count`, a string from `for_each`, or nothing for a block with neither. */
export type InstanceKey = string | number | undefined;

/** The names of the calls that lead from the root to a module as it is declared. */
export type ModulePath = readonly string[];

export interface ModuleStep {
  readonly name: string;
  readonly key: InstanceKey;
}

/** One instance of a module; the root is the empty list. */
export type ModuleAddress = readonly ModuleStep[];

export type ResourceMode = "managed" | "data" | "ephemeral";

/** A resource as its own module names it. */
export interface ResourceName {
  readonly mode: ResourceMode;
  readonly type: string;
  readonly name: string;
}

export interface InstanceAddress extends ResourceName {
  readonly module: ModuleAddress;
  readonly key: InstanceKey;
}

const ESCAPES: Readonly<Record<string, string>> = { "\n": "\\n", "\r": "\\r", "\t": "\\t", '"': '\\"', "\\": "\\\\" };
const NEEDS_ESCAPE = /["\\]|[$%](?=\{)|[^\p{L}\p{M}\p{N}\p{P}\p{S} ]/gu;

function escapeCharacter(character: string): string {
  if (character === "$" || character === "%") return character + character;
  const code = character.codePointAt(0)!;
  const hex = code.toString(16);
  return ESCAPES[character] ?? (code > 0xffff ? `\\U${hex.padStart(8, "0")}` : `\\u${hex.padStart(4, "0")}`);
}

/** `[0]`, `["a"]`, or nothing. */
export function formatKey(key: InstanceKey): string {
  if (key === undefined) return "";
  return typeof key === "number" ? `[${key}]` : `["${key.replace(NEEDS_ESCAPE, escapeCharacter)}"]`;
}

/** `module.a[0].module.b`; the root is the empty string. */
export function formatModule(module: ModuleAddress): string {
  return module.map(({ name, key }) => `module.${name}${formatKey(key)}`).join(".");
}

export function modulePath(module: ModuleAddress): ModulePath {
  return module.map(({ name }) => name);
}

export function formatModulePath(path: ModulePath): string {
  return path.map((name) => `module.${name}`).join(".");
}

/** `type.name`, after `data.` or `ephemeral.` for those modes. */
export function formatResourceName({ mode, type, name }: ResourceName): string {
  return mode === "managed" ? `${type}.${name}` : `${mode}.${type}.${name}`;
}

/** Puts a formatted module, which is empty for the root, before a name in it. */
export function inModule(module: string, name: string): string {
  return module ? `${module}.${name}` : name;
}

export function formatAddress(address: InstanceAddress): string {
  return formatResource(address) + formatKey(address.key);
}

/** The address without the resource's own key. */
export function formatResource(address: Omit<InstanceAddress, "key">): string {
  return inModule(formatModule(address.module), formatResourceName(address));
}

/** The address with no key at all: the block that declares the instance, as `dependencies` in a state name it. */
export function formatDeclaration(address: Omit<InstanceAddress, "key">): string {
  return inModule(formatModulePath(modulePath(address.module)), formatResourceName(address));
}

/** No key comes first, then numbers, then strings. */
export function compareKeys(a: InstanceKey, b: InstanceKey): number {
  if (typeof a === "number" && typeof b === "number") return a - b;
  if (typeof a === "string" && typeof b === "string") return compareStrings(a, b);
  const rank = (key: InstanceKey): number => (key === undefined ? 0 : typeof key === "number" ? 1 : 2);
  return rank(a) - rank(b);
}

/** Shallower modules come first. */
export function compareModules(a: ModuleAddress, b: ModuleAddress): number {
  if (a === b) return 0;
  if (a.length !== b.length) return a.length - b.length;
  for (let i = 0; i < a.length; i++) {
    const order = compareStrings(a[i]!.name, b[i]!.name) || compareKeys(a[i]!.key, b[i]!.key);
    if (order !== 0) return order;
  }
  return 0;
}

const MODE_ORDER: Readonly<Record<ResourceMode, number>> = { ephemeral: 0, data: 1, managed: 2 };

/** The order in which OpenTofu lists instances. */
export function compareAddresses(a: InstanceAddress, b: InstanceAddress): number {
  return (
    compareModules(a.module, b.module) ||
    MODE_ORDER[a.mode] - MODE_ORDER[b.mode] ||
    compareStrings(a.type, b.type) ||
    compareStrings(a.name, b.name) ||
    compareKeys(a.key, b.key)
  );
}
