import { quoteString } from "@yuba/hcl";
import { compareStrings } from "@yuba/values";

/** A number from `count`, a string from `for_each`, or nothing for a block with neither. */
export type InstanceKey = string | number | undefined;

/** The names of the calls that lead from the root to a module as it is declared. */
export type ModulePath = readonly string[];

/** One instance of one module call. */
export interface ModuleStep {
  readonly name: string;
  readonly key: InstanceKey;
}

/** One instance of a module; the root is the empty list. */
export type ModuleAddress = readonly ModuleStep[];

/** Which kind of block declares a resource: `resource`, `data` or `ephemeral`. */
export type ResourceMode = "managed" | "data" | "ephemeral";

/** A resource as its own module names it. */
export interface ResourceName {
  readonly mode: ResourceMode;
  readonly type: string;
  readonly name: string;
}

/** One instance of a resource, in one instance of a module. */
export interface InstanceAddress extends ResourceName {
  readonly module: ModuleAddress;
  readonly key: InstanceKey;
}

/** `[0]`, `["a"]`, or nothing. */
export function formatKey(key: InstanceKey): string {
  if (key === undefined) return "";
  return `[${typeof key === "number" ? key : quoteString(key)}]`;
}

/** `module.a[0].module.b`; the root is the empty string. */
export function formatModule(module: ModuleAddress): string {
  return module.map(({ name, key }) => `module.${name}${formatKey(key)}`).join(".");
}

/** The declared module that an instance of a module belongs to. */
export function modulePath(module: ModuleAddress): ModulePath {
  return module.map(({ name }) => name);
}

/** `module.a.module.b`; the root is the empty string. */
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

/** An instance's address as OpenTofu writes it. Equal addresses give equal text. */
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
