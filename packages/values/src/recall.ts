import type { Num } from "./number.js";
import { isMapping, isSequence, weightOf, type Refinement, type Value } from "./value.js";

// The instances of a block, and of a module, mostly repeat the same work on the same large values. Values never
// change, so work on one can be recognised by the identity of its contents and done once.

/** Below this weight, doing the work again costs little more than recognising it. */
const LARGE = 256;
/** A container with more elements than this is told apart by identity alone. */
const MOST_SPELT = 32;
const MOST_KEPT = 256;

/** Whether going through a value is costly enough for the result to be worth keeping. */
export function isLarge(value: Value): boolean {
  return weightOf(value) >= LARGE;
}

const numbers = new WeakMap<object, number>();
let numbered = 0;

function numberOf(identity: object): number {
  let number = numbers.get(identity);
  if (number === undefined) numbers.set(identity, (number = ++numbered));
  return number;
}

function spellNumber({ small, mantissa, exponent, precision }: Num): string {
  return `=${Object.is(small, -0) ? "-0" : small},${mantissa},${exponent},${precision};`;
}

function spellRefinement({ notNull, prefix, min, max, minLength, maxLength }: Refinement): string {
  const bounds = [min, max].map((bound) => bound && [spellNumber(bound.value), bound.inclusive]);
  return JSON.stringify([notNull, prefix, minLength, maxLength, bounds]);
}

/** Text that two lists of inputs share only if no computation can tell them apart. */
class Fingerprint {
  text = "";
  /** The first large input. What is kept goes when this does. */
  anchor: object | undefined;

  identify(identity: object): void {
    this.text += `#${numberOf(identity)}`;
  }

  add(value: Value): void {
    for (const mark of value.marks) this.text += typeof mark === "string" ? `!${mark}` : `!${numberOf(mark)}`;
    if (value.kind === "bool") this.text += value.value ? "T" : "F";
    else if (value.kind === "number") this.text += spellNumber(value.value);
    else if (value.kind === "string") {
      if (isLarge(value)) this.#anchorOn(value);
      else this.text += `"${value.value.length}:${value.value}`;
    } else if (isSequence(value)) this.#container(value, value.items, value.items.length);
    else if (isMapping(value)) this.#container(value, value.entries, value.entries.size);
    else {
      this.text += value.kind;
      this.identify(value.type);
      if (value.kind === "unknown") this.text += spellRefinement(value.refinement);
    }
  }

  #anchorOn(identity: object): void {
    this.anchor ??= identity;
    this.identify(identity);
  }

  #container(value: Value, contents: readonly Value[] | ReadonlyMap<string, Value>, size: number): void {
    this.text += `(${value.kind}`;
    // One that is seen for the first time may be a literal around a large value, built anew for each instance.
    if (isLarge(value) && (size > MOST_SPELT || numbers.has(contents))) this.#anchorOn(contents);
    else {
      if (isLarge(value)) numberOf(contents);
      if (size === 0 && "element" in value.type) this.identify(value.type);
      contents.forEach((item: Value, slot: number | string) => {
        if (typeof slot === "string") this.text += `.${slot.length}:${slot}`;
        this.add(item);
      });
    }
    this.text += ")";
  }
}

interface Table {
  /** Asked for once. Most of these never come again, so their results are not held on to. */
  readonly seen: Set<string>;
  readonly kept: Map<string, unknown>;
}

const tables = new WeakMap<object, WeakMap<object, Table>>();

function tableOf(anchor: object, site: object): Table {
  let bySite = tables.get(anchor);
  if (!bySite) tables.set(anchor, (bySite = new WeakMap()));
  let table = bySite.get(site);
  if (!table) bySite.set(site, (table = { seen: new Set(), kept: new Map() }));
  return table;
}

/**
 * Gives what `compute` gave before for the same inputs, or else calls it. `site` stands for the computation, which
 * must depend on nothing but `inputs` and the identities in `context`. Undefined is never kept, and nor is a throw.
 */
export function recall<T>(
  site: object,
  inputs: readonly Value[],
  compute: () => T,
  context: readonly object[] = [],
): T {
  const fingerprint = new Fingerprint();
  for (const input of inputs) fingerprint.add(input);
  for (const identity of context) fingerprint.identify(identity);
  const { text, anchor } = fingerprint;
  // A result goes with its input or its context, so that a site that lives for ever holds nothing large.
  if (!anchor && inputs.some(isLarge)) return compute();
  const { seen, kept } = tableOf(anchor ?? context[0] ?? site, site);
  if (kept.has(text)) return kept.get(text) as T;
  const result = compute();
  if (result !== undefined && seen.has(text)) {
    if (kept.size >= MOST_KEPT) kept.clear();
    kept.set(text, result);
  } else {
    if (seen.size >= 4 * MOST_KEPT) seen.clear();
    seen.add(text);
  }
  return result;
}
