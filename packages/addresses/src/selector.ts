import { error, type Result } from "@yuba/diagnostics";
import { parseTarget } from "./parse.js";
import { formatResourceName, modulePath } from "./resource.js";
import type { InstanceAddress, InstanceKey, ModulePath, ResourceName } from "./resource.js";
import { formatTarget, holdersOf, type Target } from "./target.js";

/** What `-target` or `-exclude` names: an address, in which `*` matches within a name and `[*]` matches any key. */
export interface Selector {
  readonly text: string;
  readonly isPattern: boolean;
  /** What it names, unless it is a pattern. */
  readonly target?: Target;
  contains(address: InstanceAddress): boolean;
  /** Whether it names any instance of a resource block. */
  touches(path: ModulePath, resource: ResourceName): boolean;
  /** It names no particular key, so it takes every instance of the blocks that it touches. */
  readonly takesWholeBlocks: boolean;
}

// Stand-ins that let the address parser read a pattern.
const ANY_TEXT = "_yuba_any_text_";
const ANY_KEY = "_yuba_any_key_";

/** Reads an address or a pattern, as `-target` and `-exclude` take them. */
export function parseSelector(text: string): Result<Selector | undefined> {
  const spelled = text.replace(/"(?:[^"\\]|\\.)*"|\[\s*\*\s*\]|\*+/g, (token) =>
    token.startsWith('"') ? token : token.startsWith("[") ? `["${ANY_KEY}"]` : ANY_TEXT,
  );
  const { value: target, diagnostics } = parseTarget(spelled);
  if (target) return { value: selectorOf(target, text, spelled !== text), diagnostics };
  const reason = diagnostics[0]?.detail ?? "";
  const detail = `${JSON.stringify(text)} is not the address of a module or a resource, nor a pattern for one. ${reason}`;
  return { value: undefined, diagnostics: [error("Invalid target", detail.trim())] };
}

/** A step with no key takes every instance if it is the last, or anywhere in a pattern. */
function selectorOf(target: Target, text: string, isPattern: boolean): Selector {
  const keyFits = (wanted: InstanceKey, key: InstanceKey, last: boolean): boolean =>
    wanted === key || wanted === ANY_KEY || ((last || isPattern) && wanted === undefined);
  const touches = (path: ModulePath, resource: ResourceName): boolean =>
    target.module.every(({ name }, i) => i < path.length && nameFits(name, path[i]!)) &&
    (target.kind === "module" ||
      (target.module.length === path.length &&
        target.mode === resource.mode &&
        nameFits(target.type, resource.type) &&
        nameFits(target.name, resource.name)));
  const lastModule = target.kind === "module" ? target.module.length - 1 : -1;
  const keys = [...target.module.map(({ key }) => key), target.kind === "resource" ? target.key : undefined];
  return {
    text,
    isPattern,
    ...(!isPattern && { target }),
    touches,
    takesWholeBlocks: keys.every((key) => key === undefined || key === ANY_KEY),
    contains: (address) =>
      touches(
        address.module.map(({ name }) => name),
        address,
      ) &&
      target.module.every(({ key }, i) => keyFits(key, address.module[i]!.key, i === lastModule)) &&
      (target.kind === "module" || keyFits(target.key, address.key, true)),
  };
}

/** What any of these selectors names. An answer costs the same however many plain addresses there are. */
export function anySelector(selectors: readonly Selector[]): Pick<Selector, "contains" | "touches"> {
  const patterns = selectors.filter(({ target }) => !target);
  const targets = selectors.flatMap(({ target }) => target ?? []);
  const named = new Set(targets.map(formatTarget));
  const blocks = new Set(
    targets.map((target) => blockOf(modulePath(target.module), target.kind === "resource" ? target : undefined)),
  );
  return {
    contains: (address) =>
      (named.size > 0 && holdersOf(address).some((holder) => named.has(holder))) ||
      patterns.some((pattern) => pattern.contains(address)),
    touches: (path, resource) =>
      blocks.has(blockOf(path, resource)) ||
      path.some((_, depth) => blocks.has(blockOf(path.slice(0, depth + 1)))) ||
      patterns.some((pattern) => pattern.touches(path, resource)),
  };
}

const blockOf = (path: ModulePath, resource?: ResourceName): string =>
  `${path.join(".")} ${resource ? formatResourceName(resource) : ""}`;

function nameFits(pattern: string, name: string): boolean {
  if (!pattern.includes(ANY_TEXT)) return pattern === name;
  const [first = "", ...rest] = pattern.split(ANY_TEXT);
  const last = rest.pop()!;
  let at = first.length;
  for (const part of rest) {
    const found = name.indexOf(part, at);
    if (found < 0) return false;
    at = found + part.length;
  }
  return name.startsWith(first) && name.endsWith(last) && at + last.length <= name.length;
}
