const TICK_MS = 100;

/**
 * Like `setTimeout`, but time that this process spends busy does not count: an answer may be waiting unread.
 * Gives the function that cancels it.
 */
export function afterIdleTime(milliseconds: number, expire: () => void): () => void {
  let left = milliseconds;
  const timer = setInterval(() => {
    if ((left -= TICK_MS) >= 0) return;
    clearInterval(timer);
    expire();
  }, TICK_MS);
  return () => clearInterval(timer);
}

/** Whether the promise settled in time. */
export function within(milliseconds: number, promise: Promise<unknown>): Promise<boolean> {
  return new Promise((resolve) => {
    const cancel = afterIdleTime(milliseconds, () => resolve(false));
    const settled = (): void => {
      cancel();
      resolve(true);
    };
    promise.then(settled, settled);
  });
}
