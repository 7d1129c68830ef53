import { stringType, type Value } from "@yuba/values";
import { converted, textOf } from "../define.js";
import { MAX_YAML_ALIASED_VALUES, MAX_YAML_DEPTH } from "../limits.js";
import type { Cursor } from "./cursor.js";
import { STANDARD_TAGS, resolveScalar } from "./resolve.js";

/** What is written before a node: `&anchor` and `!tag`. */
export interface Properties {
  anchor?: string;
  tag?: string;
}

export interface Scalar {
  readonly text: string;
  readonly style: "plain" | "quoted" | "block";
  readonly properties: Properties;
}

interface Anchored {
  readonly value: Value;
  /** How many values it holds and how deep they go, with its own aliases written out. */
  readonly size: number;
  readonly height: number;
}

/** Gives meaning to what the reader finds: scalars, keys, merges, anchors and aliases. */
export class Builder {
  readonly #cursor: Cursor;
  readonly #anchors = new Map<string, Anchored>();
  readonly #openAnchors: (string | undefined)[] = [];
  #size = 0;
  #aliased = 0;
  #deepest = 0;

  constructor(cursor: Cursor) {
    this.#cursor = cursor;
  }

  #resolve({ text, style, properties }: Scalar): Value {
    const value = resolveScalar(text, style === "quoted", properties.tag);
    return typeof value === "string" ? this.#cursor.refuse(value) : value;
  }

  #reach(height: number): void {
    this.#deepest = Math.max(this.#deepest, this.#openAnchors.length + height);
    if (this.#deepest > MAX_YAML_DEPTH) this.#cursor.refuse(`it is nested more than ${MAX_YAML_DEPTH} deep`);
  }

  scalar(scalar: Scalar): Value {
    const { anchor, tag } = scalar.properties;
    // OpenTofu reads even a block scalar as a number or a bool if it can, and then writes that as a string.
    const value =
      scalar.style === "block" && !tag ? converted(this.#resolve(scalar), stringType) : this.#resolve(scalar);
    this.#size++;
    if (anchor) this.#anchors.set(anchor, { value, size: 1, height: 0 });
    return value;
  }

  collection({ anchor, tag }: Properties, kind: "seq" | "map", read: () => Value): Value {
    if (tag && tag !== STANDARD_TAGS + kind)
      this.#cursor.refuse(`the only tag that this collection can have is !!${kind}`);
    const [size, deepest] = [this.#size++, this.#deepest];
    this.#openAnchors.push(anchor);
    this.#deepest = 0;
    this.#reach(0);
    const value = read();
    this.#openAnchors.pop();
    if (anchor)
      this.#anchors.set(anchor, { value, size: this.#size - size, height: this.#deepest - this.#openAnchors.length });
    this.#deepest = Math.max(this.#deepest, deepest);
    return value;
  }

  alias(name: string): Value {
    if (this.#openAnchors.includes(name)) this.#cursor.refuse("an alias cannot be inside what it stands for");
    const { value, size, height } =
      this.#anchors.get(name) ?? this.#cursor.refuse("no anchor of this name comes before the alias");
    this.#size += size;
    this.#aliased += size;
    if (this.#aliased > MAX_YAML_ALIASED_VALUES)
      this.#cursor.refuse(`its aliases stand for more than ${MAX_YAML_ALIASED_VALUES} values`);
    this.#reach(height);
    return value;
  }

  /** Later entries win, even those that come from a merge. */
  addEntry(entries: Map<string, Value>, key: Scalar, readValue: () => Value): void {
    const name = this.#resolve(key);
    if (name.kind === "null") this.#cursor.refuse("a key cannot be null");
    const value = readValue();
    const merges = key.text === "<<" && (key.properties.tag ?? `${STANDARD_TAGS}merge`) === `${STANDARD_TAGS}merge`;
    if (!merges) {
      entries.set(textOf(converted(name, stringType)), value);
      return;
    }
    for (const source of value.kind === "tuple" ? value.items : [value]) {
      if (source.kind !== "object") this.#cursor.refuse("<< merges a mapping, or a sequence of mappings");
      source.entries.forEach((item, merged) => entries.set(merged, item));
    }
  }
}
