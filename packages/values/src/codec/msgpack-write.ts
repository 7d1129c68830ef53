import { formatNumber } from "../number-text.js";
import { compareNumbers, isInteger, toBigInt, toDouble, toNum, type Num } from "../number.js";
import type { Slot } from "../path.js";
import { safePrefix } from "../refinement.js";
import type { Type } from "../type.js";
import { isSequence, type Refinement, type Value } from "../value.js";
import { CodecError, conforming } from "./error.js";
import { inMember, memberType } from "./members.js";
import { typeToText } from "./type-json.js";

export const REFINED_UNKNOWN = 12;
export const REFINEMENT_KEYS = { isNull: 1, prefix: 2, min: 3, max: 4, minLength: 5, maxLength: 6 } as const;
const LONGEST_PREFIX_BYTES = 256;

const utf8 = new TextEncoder();

/** The form in which providers take values. Unknowns are allowed; marks are not. */
export function encodeMsgpack(value: Value, type: Type): Uint8Array {
  const writer = new Writer();
  writer.value(conforming(value, type), type);
  return writer.finish();
}

class Writer {
  #bytes = new Uint8Array(256);
  #length = 0;

  finish(): Uint8Array {
    return this.#bytes.subarray(0, this.#length);
  }

  #reserve(count: number): void {
    if (this.#length + count <= this.#bytes.length) return;
    const grown = new Uint8Array((this.#length + count) * 2);
    grown.set(this.#bytes);
    this.#bytes = grown;
  }

  /** A code, then a big-endian integer of up to four bytes. */
  #head(code: number, width = 0, integer = 0): void {
    this.#reserve(width + 1);
    this.#bytes[this.#length++] = code;
    for (let shift = (width - 1) * 8; shift >= 0; shift -= 8) this.#bytes[this.#length++] = integer >> shift;
  }

  /** The shortest of three codes in a row, which take one, two and four bytes. */
  #sized(firstCode: number, size: number): void {
    const step = size < 0x100 ? 0 : size < 0x10000 ? 1 : 2;
    this.#head(firstCode + step, 1 << step, size);
  }

  #count(fixedCode: number, wideCode: number, count: number): void {
    if (count < 16) this.#head(fixedCode | count);
    else this.#head(count < 0x10000 ? wideCode : wideCode + 1, count < 0x10000 ? 2 : 4, count);
  }

  #raw(bytes: Uint8Array): void {
    this.#reserve(bytes.length);
    this.#bytes.set(bytes, this.#length);
    this.#length += bytes.length;
  }

  #wide(code: number, number: number | bigint): void {
    const view = new DataView(new ArrayBuffer(8));
    if (typeof number === "bigint") view.setBigInt64(0, number);
    else view.setFloat64(0, number);
    this.#head(code);
    this.#raw(new Uint8Array(view.buffer));
  }

  #string(text: string): void {
    const encoded = text.length > 128 || /[\u0080-\uffff]/.test(text) ? utf8.encode(text) : undefined;
    const { length } = encoded ?? text;
    if (length < 32) this.#head(0xa0 | length);
    else this.#sized(0xd9, length);
    if (encoded) return this.#raw(encoded);
    this.#reserve(length);
    for (let i = 0; i < length; i++) this.#bytes[this.#length++] = text.charCodeAt(i);
  }

  #number(num: Num): void {
    const { small } = num;
    if (small >= -32 && small < 0x80) return this.#head(small & 0xff);
    if (small > 0 && small < 2 ** 32) return this.#sized(0xcc, small);
    if (small < 0 && small >= -(2 ** 31)) {
      const step = small >= -0x80 ? 0 : small >= -0x8000 ? 1 : 2;
      return this.#head(0xd0 + step, 1 << step, small);
    }
    if (isInteger(num)) {
      const whole = toBigInt(num);
      if (whole !== undefined && BigInt.asIntN(64, whole) === whole) return this.#wide(whole < 0n ? 0xd3 : 0xcf, whole);
    } else if (compareNumbers(toNum(toDouble(num)), num) === 0) {
      return this.#wide(0xcb, toDouble(num));
    }
    this.#string(formatNumber(num));
  }

  #unknown(refinement: Refinement): void {
    const body = new Writer();
    let count = 0;
    const key = (name: keyof typeof REFINEMENT_KEYS): Writer => {
      count++;
      body.#head(REFINEMENT_KEYS[name]);
      return body;
    };
    if (refinement.notNull) key("isNull").#head(0xc2);
    if (refinement.prefix) key("prefix").#string(shortened(refinement.prefix));
    for (const name of ["min", "max"] as const) {
      const bound = refinement[name];
      if (!bound) continue;
      key(name).#head(0x92);
      body.#number(bound.value);
      body.#head(bound.inclusive ? 0xc3 : 0xc2);
    }
    const { minLength = 0, maxLength = Infinity } = refinement;
    if (minLength > 0) key("minLength").#number(toNum(minLength));
    if (maxLength < Infinity) key("maxLength").#number(toNum(maxLength));
    if (count === 0) return this.#head(0xd4, 2, 0);
    const fixed = [1, 2, 4, 8, 16].indexOf(body.#length + 1);
    if (fixed >= 0) this.#head(0xd4 + fixed);
    else this.#sized(0xc7, body.#length + 1);
    this.#head(REFINED_UNKNOWN, 1, 0x80 | count);
    this.#raw(body.finish());
  }

  value(value: Value, type: Type): void {
    if (value.marks.length > 0) throw new CodecError("a marked value cannot be written");
    if (type.kind === "dynamic" && value.type.kind !== "dynamic") {
      const description = utf8.encode(typeToText(value.type));
      this.#head(0x92);
      this.#sized(0xc4, description.length);
      this.#raw(description);
      return this.value(value, value.type);
    }
    if (value.kind === "null") return this.#head(0xc0);
    if (value.kind === "string") return this.#string(value.value);
    if (value.kind === "bool") return this.#head(value.value ? 0xc3 : 0xc2);
    if (value.kind === "number") return this.#number(value.value);
    if (value.kind === "unknown") return this.#unknown(value.refinement);
    let slot: Slot = 0;
    try {
      if (isSequence(value)) {
        this.#count(0x90, 0xdc, value.items.length);
        value.items.forEach((item, i) => this.value(item, memberType(type, (slot = i))));
        return;
      }
      this.#count(0x80, 0xde, value.entries.size);
      for (const [key, item] of value.entries) {
        this.#string(key);
        this.value(item, memberType(type, (slot = key)));
      }
    } catch (error) {
      throw inMember(error, type, slot);
    }
  }
}

/** Providers refuse a long refinement. */
function shortened(prefix: string): string {
  if (utf8.encode(prefix).length <= LONGEST_PREFIX_BYTES) return prefix;
  return safePrefix(prefix.slice(0, utf8.encodeInto(prefix, new Uint8Array(LONGEST_PREFIX_BYTES - 1)).read));
}
