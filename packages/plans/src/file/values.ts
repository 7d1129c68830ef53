// Values in a plan file. The expected type says how to read one, so an object is only the list of its attributes.
import {
  boolType,
  boolValue,
  dynamicType,
  hasMark,
  isCollectionType,
  listType,
  listValue,
  mapType,
  mapValue,
  mark,
  nullValue,
  numberType,
  numberValue,
  objectType,
  objectValue,
  setType,
  setValue,
  stringType,
  stringValue,
  toNum,
  tupleType,
  tupleValue,
  unknownValue,
  type Bound,
  type Num,
  type Path,
  type Refinement,
  type Type,
  type Value,
} from "@yuba/values";

/** Each number is the place of an earlier type in the table, which starts with the four that have no parts. */
export type TypeRow = ["list" | "set" | "map", number] | ["tuple", number[]] | ["object", [string, number][]];

/** A plain integer as it came from text; any other with its precision, and as `mantissa * 2 ** exponent` if need be. */
type NumRow = number | [small: string, precision: number] | [mantissa: string, precision: number, exponent: number];
type BoundRow = [value: NumRow, inclusive: boolean];
type RefinementRow = Omit<Refinement, "min" | "max"> & { min?: BoundRow | undefined; max?: BoundRow | undefined };

export type ValueRow =
  | null
  | boolean
  | string
  | NumRow
  | ValueRow[]
  | { unknown: RefinementRow }
  | { sensitive: ValueRow }
  | { type: number; value: ValueRow };

export type PathRow = (string | [key: ValueRow])[];

const SIMPLE_TYPES = [dynamicType, stringType, numberType, boolType];
const USUAL_PRECISION = 512;

export class ValueWriter {
  readonly types: TypeRow[] = [];
  readonly #byIdentity = new Map<Type, number>(SIMPLE_TYPES.map((type, id) => [type, id]));
  readonly #bySpelling = new Map<string, number>();

  value(value: Value, expected: Type = dynamicType): ValueRow {
    let row = this.#content(value);
    if (value.type !== expected && this.#id(value.type) !== this.#id(expected)) {
      row = { type: this.#id(value.type), value: row };
    }
    if (hasMark(value, "ephemeral")) throw new Error("an ephemeral value was about to be saved in a plan");
    return hasMark(value, "sensitive") ? { sensitive: row } : row;
  }

  path(path: Path): PathRow {
    return path.map((step) => (step.kind === "attribute" ? step.name : [this.value(step.key)]));
  }

  #content(value: Value): ValueRow {
    switch (value.kind) {
      case "null":
        return null;
      case "bool":
      case "string":
        return value.value;
      case "number":
        return writeNum(value.value);
      case "unknown": {
        const { min, max, ...rest } = value.refinement;
        const bound = (one?: Bound): BoundRow | undefined => one && [writeNum(one.value), one.inclusive];
        return { unknown: { min: bound(min), max: bound(max), ...rest } };
      }
      case "list":
      case "set":
        return value.items.map((item) => this.value(item, value.type.element));
      case "tuple":
        return value.items.map((item, i) => this.value(item, value.type.elements[i]));
      case "map":
        return Array.from(value.entries, ([key, item]) => [key, this.value(item, value.type.element)]);
      case "object": {
        const row: ValueRow[] = [];
        value.type.attributes.forEach((type, name) => row.push(this.value(value.entries.get(name)!, type)));
        return row;
      }
    }
  }

  #id(type: Type): number {
    let id = this.#byIdentity.get(type);
    if (id === undefined) this.#byIdentity.set(type, (id = this.#intern(type)));
    return id;
  }

  #intern(type: Type): number {
    let row: TypeRow;
    if (isCollectionType(type)) row = [type.kind, this.#id(type.element)];
    else if (type.kind === "tuple") row = ["tuple", type.elements.map((element) => this.#id(element))];
    else if (type.kind !== "object") return SIMPLE_TYPES.findIndex(({ kind }) => kind === type.kind);
    else row = ["object", Array.from(type.attributes, ([name, each]): [string, number] => [name, this.#id(each)])];
    const spelling = JSON.stringify(row);
    let id = this.#bySpelling.get(spelling);
    if (id === undefined) this.#bySpelling.set(spelling, (id = SIMPLE_TYPES.length + this.types.push(row) - 1));
    return id;
  }
}

export class ValueReader {
  readonly #types: Type[] = [...SIMPLE_TYPES];
  /** Each instance of a block has the same few nulls and unknowns, so they are made once: by type, then by row. */
  readonly #blanks = new Map<Type, Map<string, Value>>();

  constructor(rows: readonly TypeRow[]) {
    const at = (id: number): Type => this.#types[id]!;
    for (const [kind, parts] of rows) {
      if (kind === "tuple") this.#types.push(tupleType(parts.map(at)));
      else if (kind === "object") this.#types.push(objectType(parts.map(([name, id]) => [name, at(id)])));
      else this.#types.push({ list: listType, set: setType, map: mapType }[kind](at(parts)));
    }
  }

  value(row: ValueRow, type: Type = dynamicType): Value {
    if (row === null) return this.#blank(row, type);
    if (typeof row === "string") return stringValue(row);
    if (typeof row === "boolean") return boolValue(row);
    if (typeof row === "number") return numberValue(readNum(row));
    if (Array.isArray(row)) return this.#structure(row, type);
    if ("sensitive" in row) return mark(this.value(row.sensitive, type), "sensitive");
    if ("type" in row) return this.value(row.value, this.#types[row.type]);
    return this.#blank(row.unknown, type);
  }

  path(row: PathRow): Path {
    return row.map((step) =>
      typeof step === "string" ? { kind: "attribute", name: step } : { kind: "index", key: this.value(step[0]) },
    );
  }

  #blank(row: RefinementRow | null, type: Type): Value {
    const made = this.#blanks.get(type) ?? this.#blanks.set(type, new Map()).get(type)!;
    const key = row ? JSON.stringify(row) : "";
    return made.get(key) ?? made.set(key, row ? unknownValue(type, readRefinement(row)) : nullValue(type)).get(key)!;
  }

  #structure(rows: ValueRow[], type: Type): Value {
    switch (type.kind) {
      case "number":
        return numberValue(readNum(rows as NumRow));
      case "list":
      case "set": {
        const items = rows.map((row) => this.value(row, type.element));
        return (type.kind === "list" ? listValue : setValue)(items, type.element);
      }
      case "tuple":
        return tupleValue(rows.map((row, i) => this.value(row, type.elements[i])));
      case "map": {
        const pairs = rows as [string, ValueRow][];
        return mapValue(
          pairs.map(([key, row]) => [key, this.value(row, type.element)]),
          type.element,
        );
      }
      case "object": {
        const entries: [string, Value][] = [];
        type.attributes.forEach((each, name) => entries.push([name, this.value(rows[entries.length]!, each)]));
        return objectValue(entries);
      }
      case "string":
      case "bool":
      case "dynamic":
        throw new Error(`a value does not fit the type ${type.kind}`);
    }
  }
}

function readRefinement({ min, max, ...rest }: RefinementRow): Refinement {
  const bound = ([value, inclusive]: BoundRow): Bound => ({ value: readNum(value), inclusive });
  return { ...rest, ...(min && { min: bound(min) }), ...(max && { max: bound(max) }) };
}

function writeNum({ small, mantissa, exponent, precision }: Num): NumRow {
  if (Number.isNaN(small)) return [String(mantissa), precision, exponent];
  if (Object.is(small, -0)) return ["-0", precision];
  return precision === USUAL_PRECISION && Number.isFinite(small) ? small : [String(small), precision];
}

function readNum(row: NumRow): Num {
  if (typeof row === "number") return toNum(row, USUAL_PRECISION);
  const [digits, precision, exponent] = row;
  if (exponent === undefined) return toNum(Number(digits), precision);
  return { small: NaN, mantissa: BigInt(digits), exponent, precision };
}
