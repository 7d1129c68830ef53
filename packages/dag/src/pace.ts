const SLICE_MS = 25;

let slice: { readonly began: number; readonly over: Promise<void> } | undefined;

/** Lets the event loop turn if work that never waits for anything has held it for a while. Await it between steps. */
export function breathe(): Promise<void> | undefined {
  const now = performance.now();
  slice ??= {
    began: now,
    over: new Promise((resolve) =>
      setTimeout(() => {
        slice = undefined;
        resolve();
      }),
    ),
  };
  return now - slice.began > SLICE_MS ? slice.over : undefined;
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
