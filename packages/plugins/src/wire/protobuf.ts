// As much of Protocol Buffers as the plugin protocol uses. A map is a repeated message of a key and a value.

interface Scalars {
  string: string;
  bytes: Uint8Array;
  bool: boolean;
  /** Any integer or enumeration. */
  int: number;
}

type Kind = keyof Scalars | Message;
type Field = readonly [number: number, kind: Kind, repeated?: "repeated"];

/** A message's fields, by name. */
export interface Message {
  readonly [name: string]: Field;
}

type Item<K> = K extends keyof Scalars ? Scalars[K] : K extends Message ? Data<K> : never;

/** A message's content. A field that is undefined is not sent, and one that was not sent is undefined. */
export type Data<M extends Message> = {
  readonly [Name in keyof M]?:
    (M[Name][2] extends "repeated" ? readonly Item<M[Name][1]>[] : Item<M[Name][1]>) | undefined;
};

interface Slot {
  readonly name: string;
  readonly tag: number;
  readonly kind: Kind;
  readonly repeated: boolean;
}

type Content = Record<string, unknown>;

const [VARINT, FIXED64, DELIMITED, FIXED32] = [0, 1, 2, 5];
const layouts = new WeakMap<Message, ReadonlyMap<number, Slot>>();

/** By tag. */
function layoutOf(message: Message): ReadonlyMap<number, Slot> {
  let layout = layouts.get(message);
  if (layout) return layout;
  const slots = Object.entries(message).map(([name, [number, kind, repeated]]): [number, Slot] => {
    const tag = number * 8 + (kind === "int" || kind === "bool" ? VARINT : DELIMITED);
    return [tag, { name, tag, kind, repeated: repeated !== undefined }];
  });
  layouts.set(message, (layout = new Map(slots)));
  return layout;
}

function pushVarint(parts: number[], value: number): void {
  if (value < 0) {
    let rest = BigInt.asUintN(64, BigInt(value));
    for (; rest > 127n; rest >>= 7n) parts.push(Number(rest & 127n) | 128);
    parts.push(Number(rest));
    return;
  }
  for (; value > 127; value = Math.floor(value / 128)) parts.push((value % 128) | 128);
  parts.push(value);
}

/** Lays a message out as single bytes and runs of bytes, and gives their length. */
function layOut(message: Message, content: Content, parts: (number | Uint8Array)[]): number {
  let length = 0;
  const varint = (value: number): void => {
    length -= parts.length;
    pushVarint(parts as number[], value);
    length += parts.length;
  };
  for (const { name, tag, kind, repeated } of layoutOf(message).values()) {
    if (content[name] === undefined) continue;
    for (const item of repeated ? (content[name] as unknown[]) : [content[name]]) {
      varint(tag);
      if (kind === "int" || kind === "bool") varint(Number(item));
      else if (typeof kind === "string") {
        const bytes = kind === "string" ? Buffer.from(item as string) : (item as Uint8Array);
        varint(bytes.length);
        parts.push(bytes);
        length += bytes.length;
      } else {
        const inner: (number | Uint8Array)[] = [];
        const size = layOut(kind, item as Content, inner);
        varint(size);
        for (const part of inner) parts.push(part);
        length += size;
      }
    }
  }
  return length;
}

export function encode<M extends Message>(message: M, data: Data<M>): Buffer {
  const parts: (number | Uint8Array)[] = [];
  const bytes = Buffer.allocUnsafe(layOut(message, data, parts));
  let at = 0;
  for (const part of parts) {
    if (typeof part === "number") bytes[at++] = part;
    else {
      bytes.set(part, at);
      at += part.length;
    }
  }
  return bytes;
}

/** A `bytes` field is a view of the input. Unknown fields are passed over. Throws a `RangeError` on malformed input. */
export function decode<M extends Message>(message: M, bytes: Uint8Array): Data<M> {
  const buffer = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  return new Reader(buffer).message(message, bytes.length) as Data<M>;
}

const malformed = (): RangeError => new RangeError("a protocol message is malformed");

class Reader {
  readonly #bytes: Buffer;
  #at = 0;

  constructor(bytes: Buffer) {
    this.#bytes = bytes;
  }

  message(message: Message, end: number): Content {
    const layout = layoutOf(message);
    const content: Content = {};
    while (this.#at < end) {
      const tag = this.#varint();
      const slot = layout.get(tag);
      if (!slot) this.#skip(tag & 7, end);
      else if (slot.repeated) ((content[slot.name] ??= []) as unknown[]).push(this.#item(slot.kind, end));
      else content[slot.name] = this.#item(slot.kind, end);
    }
    if (this.#at > end) throw malformed();
    return content;
  }

  #item(kind: Kind, limit: number): unknown {
    if (kind === "int") return this.#varint();
    if (kind === "bool") return this.#varint() !== 0;
    const length = this.#varint();
    const [start, end] = [this.#at, this.#at + length];
    if (length < 0 || end > limit) throw malformed();
    if (typeof kind !== "string") return this.message(kind, end);
    this.#at = end;
    return kind === "string" ? this.#bytes.toString("utf8", start, end) : this.#bytes.subarray(start, end);
  }

  #skip(wireType: number, limit: number): void {
    if (wireType === VARINT) this.#varint();
    else if (wireType === DELIMITED) this.#item("bytes", limit);
    else if (wireType === FIXED64 || wireType === FIXED32) this.#at += wireType === FIXED64 ? 8 : 4;
    else throw malformed();
  }

  #varint(): number {
    const start = this.#at;
    for (let value = 0, scale = 1; this.#at - start < 10; scale *= 128) {
      const byte = this.#bytes[this.#at++];
      if (byte === undefined) break;
      value += (byte & 127) * scale;
      if (byte < 128) return this.#at - start < 10 ? value : this.#negative(start);
    }
    throw malformed();
  }

  #negative(start: number): number {
    const bits = this.#bytes.subarray(start, this.#at).reduceRight((sum, byte) => (sum << 7n) | BigInt(byte & 127), 0n);
    return Number(BigInt.asIntN(64, bits));
  }
}
