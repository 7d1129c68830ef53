import { Heap } from "./heap.js";

interface Waiter {
  readonly rank: number;
  readonly arrival: number;
  readonly wake: () => void;
}

const before = (a: Waiter, b: Waiter): boolean => (a.rank === b.rank ? a.arrival < b.arrival : a.rank < b.rank);

/** Lets so many tasks run at once. Of those that wait, the lowest rank goes first, then the earliest. */
export class Limiter {
  #free: number;
  #arrivals = 0;
  readonly #waiting = new Heap(before);

  constructor(slots: number) {
    if (!(slots >= 1)) throw new RangeError("a limiter needs at least one slot");
    this.#free = slots;
  }

  async run<T>(task: () => T | Promise<T>, rank = 0): Promise<T> {
    if (this.#free >= 1) this.#free--;
    else await new Promise<void>((wake) => this.#waiting.add({ rank, arrival: this.#arrivals++, wake }));
    try {
      return await task();
    } finally {
      const next = this.#waiting.take();
      if (next) next.wake();
      else this.#free++;
    }
  }
}
