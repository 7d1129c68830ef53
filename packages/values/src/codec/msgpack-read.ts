import { parseNumber } from "../number-text.js";
import { toNum, toSafeInteger, type Num } from "../number.js";
import type { Slot } from "../path.js";
import { refine } from "../refinement.js";
import { boolType, numberType, stringType, withoutOptional, type Type } from "../type.js";
import { boolValue, nullValue, numberValue, stringValue, unknownValue, type Bound, type Value } from "../value.js";
import { CodecError, MAX_DEPTH } from "./error.js";
import { parseJson } from "./json-parse.js";
import { assembleMap, assembleObject, assembleSequence, inMember, memberType, required } from "./members.js";
import { REFINED_UNKNOWN, REFINEMENT_KEYS } from "./msgpack-write.js";
import { typeOfValueFromJson } from "./type-json.js";

const utf8 = new TextDecoder("utf-8", { ignoreBOM: true });

/** Reads the form in which providers give values. */
export function decodeMsgpack(bytes: Uint8Array, type: Type): Value {
  return new Reader(bytes).value(withoutOptional(type), 0);
}

class Reader {
  readonly #bytes: Uint8Array;
  #at = 0;

  constructor(bytes: Uint8Array) {
    this.#bytes = bytes;
  }

  /** Moves past some bytes, and says where they start. */
  #skip(count: number): number {
    if (this.#at + count > this.#bytes.length) throw new CodecError("the data ends too soon");
    return (this.#at += count) - count;
  }

  #unsigned(width = 1): number {
    let integer = 0;
    for (let at = this.#skip(width); at < this.#at; at++) integer = integer * 256 + this.#bytes[at]!;
    return integer;
  }

  #view(width: number): DataView {
    return new DataView(this.#bytes.buffer, this.#bytes.byteOffset + this.#skip(width), width);
  }

  #string(code: number, wanted: Type = stringType): string {
    let length = code & 0x1f;
    if (code >= 0xd9 && code <= 0xdb) length = this.#unsigned(1 << (code - 0xd9));
    else if (code >= 0xc4 && code <= 0xc6) length = this.#unsigned(1 << (code - 0xc4));
    else if (code >> 5 !== 5) throw required(wanted);
    const start = this.#skip(length);
    // Calling the decoder costs more than a loop over a short name.
    let text = "";
    if (length < 13) {
      for (let at = start; at < this.#at && this.#bytes[at]! < 0x80; at++)
        text += String.fromCharCode(this.#bytes[at]!);
    }
    return text.length === length ? text : utf8.decode(this.#bytes.subarray(start, this.#at));
  }

  #number(code: number): Num {
    if (code < 0x80 || code >= 0xe0) return toNum(code < 0x80 ? code : code - 0x100);
    if (code >= 0xcc && code <= 0xce) return toNum(this.#unsigned(1 << (code - 0xcc)));
    if (code >= 0xd0 && code <= 0xd2) {
      const unused = 32 - (8 << (code - 0xd0));
      return toNum((this.#unsigned(1 << (code - 0xd0)) << unused) >> unused);
    }
    if (code === 0xcf) return toNum(this.#view(8).getBigUint64(0));
    if (code === 0xd3) return toNum(this.#view(8).getBigInt64(0));
    let num: Num | undefined;
    if (code === 0xca || code === 0xcb) {
      const double = code === 0xca ? this.#view(4).getFloat32(0) : this.#view(8).getFloat64(0);
      if (!Number.isNaN(double)) num = toNum(double, 53);
    } else {
      num = parseNumber(this.#string(code, numberType));
    }
    if (!num) throw required(numberType);
    return num;
  }

  #bool(code: number): boolean {
    if (code !== 0xc2 && code !== 0xc3) throw required(boolType);
    return code === 0xc3;
  }

  #count(code: number, fixedCode: number, wideCode: number): number | undefined {
    if ((code & 0xf0) === fixedCode) return code & 0x0f;
    return code === wideCode ? this.#unsigned(2) : code === wideCode + 1 ? this.#unsigned(4) : undefined;
  }

  #bound(): Bound {
    if (this.#unsigned() !== 0x92) throw new CodecError("an unknown number has an invalid bound");
    return { value: this.#number(this.#unsigned()), inclusive: this.#bool(this.#unsigned()) };
  }

  #unknown(code: number, type: Type): Value {
    const length = code >= 0xd4 ? 1 << (code - 0xd4) : this.#unsigned(1 << (code - 0xc7));
    const extension = this.#unsigned();
    const body = new Reader(this.#bytes.subarray(this.#skip(length), this.#at));
    if (length <= 1) return unknownValue(type);
    const count = extension === REFINED_UNKNOWN ? body.#count(body.#unsigned(), 0x80, 0xde) : undefined;
    if (count === undefined) throw new CodecError("the data has an unsupported extension");
    const refinement: Record<string, unknown> = {};
    for (let i = 0; i < count; i++) {
      const key = body.#number(body.#unsigned()).small;
      const [name] = Object.entries(REFINEMENT_KEYS).find(([, number]) => number === key) ?? [];
      // A newer provider may know more kinds of refinement, and it is always safe to know less.
      if (!name) break;
      if (name === "isNull") refinement.notNull = !body.#bool(body.#unsigned());
      else if (name === "prefix") refinement.prefix = body.#string(body.#unsigned());
      else if (name === "min" || name === "max") refinement[name] = body.#bound();
      else refinement[name] = toSafeInteger(body.#number(body.#unsigned()));
    }
    return refinement.notNull === false ? nullValue(type) : refine(unknownValue(type), refinement);
  }

  #member(container: Type, slot: Slot, depth: number): Value {
    try {
      return this.value(memberType(container, slot), depth + 1);
    } catch (error) {
      throw inMember(error, container, slot);
    }
  }

  value(type: Type, depth: number): Value {
    if (depth > MAX_DEPTH) throw new CodecError(`the data is nested more than ${MAX_DEPTH} deep`);
    const code = this.#unsigned();
    if (code === 0xc0) return nullValue(type);
    if ((code >= 0xd4 && code <= 0xd8) || (code >= 0xc7 && code <= 0xc9)) return this.#unknown(code, type);
    switch (type.kind) {
      case "string":
        return stringValue(this.#string(code));
      case "number":
        return numberValue(this.#number(code));
      case "bool":
        return boolValue(this.#bool(code));
      case "dynamic":
        if (this.#count(code, 0x90, 0xdc) !== 2) throw new CodecError("a type and a value are required");
        return this.value(typeOfValueFromJson(parseJson(this.#string(this.#unsigned()))), depth + 1);
      case "list":
      case "set":
      case "tuple": {
        const count = this.#count(code, 0x90, 0xdc);
        if (count === undefined) throw required(type);
        const items: Value[] = [];
        for (let i = 0; i < count; i++) items.push(this.#member(type, i, depth));
        return assembleSequence(type, items);
      }
      case "map":
      case "object": {
        const count = this.#count(code, 0x80, 0xde);
        if (count === undefined) throw required(type);
        const entries = new Map<string, Value>();
        for (let i = 0; i < count; i++) {
          const key = this.#string(this.#unsigned());
          entries.set(key, this.#member(type, key, depth));
        }
        if (type.kind !== "object") return assembleMap(type, entries);
        if (entries.size !== type.attributes.size) {
          throw new CodecError(`the object has ${entries.size} attributes, and its type has ${type.attributes.size}`);
        }
        return assembleObject(type, (name) => entries.get(name));
      }
    }
  }
}
