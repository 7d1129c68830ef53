/** Keeps each distinct item once. The instances of a block repeat most of each other's lines and causes. */
export class Pool<T> {
  readonly items: T[] = [];
  readonly #indexes = new Map<string, number>();

  indexOf(item: T): number {
    const key = typeof item === "string" ? item : JSON.stringify(item);
    let index = this.#indexes.get(key);
    if (index === undefined) this.#indexes.set(key, (index = this.items.push(item) - 1));
    return index;
  }
}
