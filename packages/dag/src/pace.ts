const SLICE_MS = 25;

interface Slice {
  readonly began: number;
  readonly over: Promise<void>;
}

let slice: Slice | undefined;

function newSlice(): Slice {
  const over = new Promise<void>((resolve) =>
    setTimeout(() => {
      slice = undefined;
      resolve();
    }),
  );
  return { began: performance.now(), over };
}

/** Lets the event loop turn if work that never waits for anything has held it for a while. Await it between steps. */
export function breathe(): Promise<void> | undefined {
  slice ??= newSlice();
  if (performance.now() - slice.began <= SLICE_MS) return undefined;
  return slice.over.then(() => {
    // The next slice begins on waking, so that the first step after it is counted too.
    slice ??= newSlice();
  });
}

/** Long work that yields wherever it could pause. */
export type Steps<T> = Generator<void, T, void>;

/** Does the work, and lets the event loop turn between its steps when that is due. */
export async function paced<T>(steps: Steps<T>): Promise<T> {
  for (;;) {
    const pause = breathe();
    if (pause) await pause;
    const step = steps.next();
    if (step.done) return Promise.resolve(breathe()).then(() => step.value);
  }
}

/** Does the work with no pause. */
export function atOnce<T>(steps: Steps<T>): T {
  for (;;) {
    const step = steps.next();
    if (step.done) return step.value;
  }
}

/** Items that cost little each are worked on this many to a step. */
export const ITEMS_PER_STEP = 64;

/** Maps items in order, a few to a step. */
export function* mapInSteps<T, R>(items: Iterable<T>, work: (item: T) => R): Steps<R[]> {
  const results: R[] = [];
  for (const item of items) if (results.push(work(item)) % ITEMS_PER_STEP === 0) yield;
  return results;
}

/** Does something with each item in order, a few to a step. */
export function* eachInSteps<T>(items: Iterable<T>, work: (item: T) => void): Steps<void> {
  let done = 0;
  for (const item of items) {
    work(item);
    if (++done % ITEMS_PER_STEP === 0) yield;
  }
}

/** Maps items in order, with so many under way at once, so that memory follows the work in flight. */
export async function mapInTurn<T, R>(items: readonly T[], width: number, work: (item: T) => Promise<R>): Promise<R[]> {
  if (items.length <= width) return Promise.all(items.map(work));
  const results = new Array<R>(items.length);
  let next = 0;
  const worker = async (): Promise<void> => {
    for (let at = next++; at < items.length; at = next++) {
      results[at] = await work(items[at]!);
      await breathe();
    }
  };
  await Promise.all(Array.from({ length: width }, worker));
  return results;
}

/** What the work gives, or nothing as soon as the signal aborts. Work that has begun is left to end unheard. */
export async function unlessAborted<T>(
  signal: AbortSignal | undefined,
  work: () => T,
): Promise<Awaited<T> | undefined> {
  if (signal?.aborted) return undefined;
  let giveUp = (): void => {};
  const aborted = new Promise<undefined>((resolve) => (giveUp = () => resolve(undefined)));
  signal?.addEventListener("abort", giveUp);
  try {
    return await Promise.race([aborted, work()]);
  } finally {
    signal?.removeEventListener("abort", giveUp);
  }
}
