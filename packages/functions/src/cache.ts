const CAPACITY = 1000;

/** Remembers results by their text, and starts afresh when full so that generated keys cannot fill the memory. */
export class Cache<T> {
  readonly #known = new Map<string, T>();

  get(key: string, make: () => T): T {
    let value = this.#known.get(key);
    if (value === undefined) {
      value = make();
      if (this.#known.size >= CAPACITY) this.#known.clear();
      this.#known.set(key, value);
    }
    return value;
  }
}
