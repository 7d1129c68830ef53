type Present<T> = { [K in keyof T as undefined extends T[K] ? never : K]: T[K] } & {
  [K in keyof T as undefined extends T[K] ? K : never]?: Exclude<T[K], undefined>;
};

/** Leaves out the properties that are undefined, so that spreading the result overrides only what was set. */
export function present<T extends object>(object: T): Present<T> {
  const result: Partial<T> = {};
  for (const key in object) if (object[key] !== undefined) result[key] = object[key];
  return result as unknown as Present<T>;
}

export function mapValues<T, U>(map: ReadonlyMap<string, T>, change: (item: T) => U): Map<string, U> {
  const changed = new Map<string, U>();
  map.forEach((item, key) => changed.set(key, change(item)));
  return changed;
}
