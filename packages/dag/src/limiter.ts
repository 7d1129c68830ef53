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
  /** A binary heap. */
  readonly #waiting: Waiter[] = [];

  constructor(slots: number) {
    if (!(slots >= 1)) throw new RangeError("a limiter needs at least one slot");
    this.#free = slots;
  }

  async run<T>(task: () => T | Promise<T>, rank = 0): Promise<T> {
    if (this.#free >= 1) this.#free--;
    else await new Promise<void>((wake) => this.#enqueue({ rank, arrival: this.#arrivals++, wake }));
    try {
      return await task();
    } finally {
      const next = this.#dequeue();
      if (next) next.wake();
      else this.#free++;
    }
  }

  #enqueue(waiter: Waiter): void {
    const heap = this.#waiting;
    let at = heap.length;
    for (; at > 0 && before(waiter, heap[(at - 1) >> 1]!); at = (at - 1) >> 1) heap[at] = heap[(at - 1) >> 1]!;
    heap[at] = waiter;
  }

  #dequeue(): Waiter | undefined {
    const heap = this.#waiting;
    const [first, last] = [heap[0], heap.pop()];
    if (!last || heap.length === 0) return first;
    let at = 0;
    for (let child = 1; child < heap.length; child = 2 * at + 1) {
      if (child + 1 < heap.length && before(heap[child + 1]!, heap[child]!)) child++;
      if (!before(heap[child]!, last)) break;
      heap[at] = heap[child]!;
      at = child;
    }
    heap[at] = last;
    return first;
  }
}
