import {
  boolType,
  dynamicType,
  hasDynamic,
  listType,
  mapType,
  numberType,
  objectType,
  setType,
  stringType,
  type Type,
} from "@yuba/values";

/** Who gives an attribute its value. "either" is the user if they like, and otherwise the provider. */
export type Presence = "required" | "optional" | "default" | "computed" | "either";

/** A schema: attributes by name. */
export type Attributes = Readonly<Record<string, Attribute<unknown, Presence>>>;

/** What an attribute's methods have set. */
export interface Traits {
  readonly type: Type;
  readonly presence: Presence;
  /** Of an object, or of the objects in a collection. */
  readonly fields?: Attributes;
  readonly fallback?: unknown;
  readonly stable?: boolean;
  readonly sensitive?: boolean;
  readonly writeOnly?: boolean;
  readonly replaces?: boolean;
  readonly block?: boolean;
  readonly description?: string;
  readonly check?: (value: never) => string | undefined;
}

/** One attribute of a schema, made by `t`. It is required until a method says otherwise. Each method gives a copy. */
export class Attribute<T, P extends Presence = "required"> {
  /** Only for the type checker. */
  declare readonly inferred: { readonly value: T; readonly presence: P };

  constructor(readonly traits: Traits) {}

  #with<Q extends Presence = P>(traits: Partial<Traits>): Attribute<T, Q> {
    return new Attribute({ ...this.traits, ...traits });
  }

  /** It is null when the user leaves it out. */
  optional(): Attribute<T, P extends "computed" ? "either" : "optional"> {
    return this.#with({ presence: this.traits.presence === "computed" ? "either" : "optional" });
  }

  default(value: T): Attribute<T, "default"> {
    return this.#with({ presence: "default", fallback: value });
  }

  /** The provider gives it. A `stable` one, such as an id, keeps its value through an update and so stays known. */
  computed({ stable = false } = {}): Attribute<T, P extends "optional" ? "either" : "computed"> {
    return this.#with({ presence: this.traits.presence === "optional" ? "either" : "computed", stable });
  }

  sensitive(): Attribute<T, P> {
    return this.#with({ sensitive: true });
  }

  /** `create` and `update` get it, but no plan or state does, so a change of it alone is no change. */
  writeOnly(): Attribute<T, P> {
    return this.#with({ writeOnly: true });
  }

  forcesReplacement(): Attribute<T, P> {
    return this.#with({ replaces: true });
  }

  /** Users write this object, or each one in this list or set, as a nested block. With no such block, a list or set is empty. */
  block(): Attribute<T, P> {
    return this.#with({ block: true });
  }

  describe(description: string): Attribute<T, P> {
    return this.#with({ description });
  }

  /** `check` gives what is wrong with a value, or nothing. It is called once the value is known, and never with null. */
  validate(check: (value: T) => string | undefined): Attribute<T, P> {
    const earlier = this.traits.check;
    return this.#with({ check: (value) => earlier?.(value) || check(value) });
  }
}

type NamesOf<A extends Attributes, P extends Presence> = {
  [Name in keyof A]: A[Name]["inferred"]["presence"] extends P ? Name : never;
}[keyof A];

type Picked<A extends Attributes, Always extends Presence, Nullable extends Presence = never> = {
  [Name in NamesOf<A, Always | Nullable>]:
    A[Name]["inferred"]["value"] | (Name extends NamesOf<A, Nullable> ? null : never);
};

/** What the user wrote, with defaults filled in. */
export type Config<A extends Attributes> = Picked<A, "required" | "default", "optional" | "either">;

/** A whole object. */
export type State<A extends Attributes> = Picked<A, "required" | "default" | "computed" | "either", "optional">;

/** What only the provider can say. */
export type Computed<A extends Attributes> = Picked<A, "computed"> & Partial<Picked<A, "either">>;

const of = <T>(type: Type, fields?: Attributes): Attribute<T> => new Attribute({ type, presence: "required", fields });

function anyField({ fields = {} }: Traits, test: (traits: Traits) => unknown): boolean {
  return Object.values(fields).some(({ traits }) => test(traits) || anyField(traits, test));
}

/** The protocol has no traits for an element, so the collection takes them on. */
function collection<T>(typeOf: (element: Type) => Type, { traits }: Attribute<unknown>): Attribute<T> {
  const { type, presence, check } = traits;
  if (presence !== "required")
    throw new TypeError("Only a whole collection can be optional or computed, or have a default.");
  if (hasDynamic(type)) throw new TypeError("A collection cannot hold t.any(). Use t.any() for the whole of it.");
  const checkEach = (elements: object): string | undefined =>
    Object.values(elements)
      .map((one) => (one === null ? undefined : check?.(one as never)))
      .find(Boolean);
  const whole = { ...traits, type: typeOf(type), check: check && checkEach };
  if (type.kind === "object") return new Attribute(whole);
  // Nor has it any for the fields of objects that lie in a collection of collections.
  if (
    anyField(
      traits,
      (field) =>
        field.writeOnly ||
        field.replaces ||
        field.block ||
        field.check ||
        !["required", "optional"].includes(field.presence),
    )
  )
    throw new TypeError("In a collection of collections, an object's fields can only be optional or sensitive.");
  const sensitive = traits.sensitive || anyField(traits, (field) => field.sensitive);
  return new Attribute({ ...whole, fields: undefined, sensitive });
}

/** The types that an attribute may have. */
export const t = {
  string: (): Attribute<string> => of(stringType),
  /** An integer beyond 2⁵³ arrives as a bigint. */
  number: (): Attribute<number> => of(numberType),
  bool: (): Attribute<boolean> => of(boolType),
  /** Whatever the user gives, as plain data. */
  any: (): Attribute<unknown> => of(dynamicType),
  list: <T>(element: Attribute<T>): Attribute<T[]> => collection(listType, element),
  set: <T>(element: Attribute<T>): Attribute<T[]> => collection(setType, element),
  map: <T>(element: Attribute<T>): Attribute<Record<string, T>> => collection(mapType, element),
  /** Its fields may be optional, sensitive and described. */
  object: <A extends Attributes>(fields: A): Attribute<State<A>> =>
    of(objectType(Object.entries(fields).map(([name, { traits }]) => [name, traits.type])), fields),
};
