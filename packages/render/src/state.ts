import { compareAddresses, formatAddress, formatModule, type ModuleAddress } from "@yuba/addresses";
import { markCopiedSecrets } from "@yuba/builtin";
import { PHRASES } from "@yuba/diagnostics";
import { schemaKey, storedValue, type Schemas } from "@yuba/plans";
import type { State, StoredInstance, StoredObject } from "@yuba/state";
import { compareStrings } from "@yuba/values";
import { diffResource } from "./diff/blocks.js";
import { pairOf } from "./diff/pair.js";
import { diffValue } from "./diff/values.js";
import type { RenderOptions } from "./options.js";
import { blockHeader, wholeItem } from "./plan/change.js";
import { Pen, TOP, type Place } from "./print/pen.js";
import { printDiff } from "./print/print.js";
import { printable } from "./text.js";

const WHOLE: Place = { ...TOP, complete: true };

/** What `show` prints for a state. */
export function renderState({ instances, outputs }: State, schemas: Schemas, options: RenderOptions): string {
  if (instances.size === 0 && outputs.size === 0) return `${PHRASES.emptyState}\n`;
  const pen = new Pen(options, false);
  const modules = byModule(instances.values());
  const parts: string[] = [];
  for (const { module, members } of modules.values()) {
    // As in OpenTofu, only a module under one with resources of its own is set off from what comes before.
    const isSetOff = module.some((_, depth) => modules.has(formatModule(module.slice(0, depth))));
    const texts = members.flatMap((instance) => objectTexts(instance, schemas, pen));
    parts.push((isSetOff ? "\n\n" : "") + texts.join("\n"));
  }
  if (outputs.size > 0) parts.push("\n\nOutputs:\n\n");
  for (const [name, { value, sensitive }] of [...outputs].sort(([a], [b]) => compareStrings(a, b))) {
    const item = wholeItem(value, sensitive);
    parts.push(`${printable(name)} = ${printDiff(diffValue(pairOf(item, item), value.type), WHOLE, pen)}\n`);
  }
  return parts.join("");
}

/** What `state show` prints: the instance's current object, or if it has none, its deposed ones. */
export function renderInstance(instance: StoredInstance, schemas: Schemas, options: RenderOptions): string {
  const shown = instance.current ? { ...instance, deposed: new Map() } : instance;
  return objectTexts(shown, schemas, new Pen(options, false)).join("\n");
}

interface ModuleGroup {
  readonly module: ModuleAddress;
  readonly members: StoredInstance[];
}

/** By address, each module before those under it. */
function byModule(instances: Iterable<StoredInstance>): Map<string, ModuleGroup> {
  const groups = new Map<string, ModuleGroup>();
  for (const instance of [...instances].sort((a, b) => compareAddresses(a.address, b.address))) {
    const { module } = instance.address;
    const address = formatModule(module);
    if (!groups.has(address)) groups.set(address, { module, members: [] });
    groups.get(address)!.members.push(instance);
  }
  const sortKey = ({ module }: ModuleGroup): string => module.map((step) => formatModule([step])).join("\0");
  return new Map([...groups].sort(([, a], [, b]) => compareStrings(sortKey(a), sortKey(b))));
}

function objectTexts({ address, provider, current, deposed }: StoredInstance, schemas: Schemas, pen: Pen): string[] {
  const schema = schemas.get(schemaKey(provider.source, address));
  const print = (object: StoredObject, remark: string): string => {
    const item = wholeItem(markCopiedSecrets(address.type, storedValue(object, schema)));
    const fitting = schema?.version === object.schemaVersion ? schema.block : undefined;
    const body = printDiff(diffResource(pairOf(item, item), fitting), WHOLE, pen);
    return `# ${formatAddress(address)}:${remark}\n${blockHeader(address)} ${body}\n`;
  };
  const texts = current ? [print(current, current.tainted ? " (tainted)" : "")] : [];
  for (const key of [...deposed.keys()].sort())
    texts.push(print(deposed.get(key)!, ` (deposed object ${printable(key)})`));
  return texts;
}
