/** Wraps a listener so that neither a throw nor a rejection gets out of it. */
export function guarded<Given extends unknown[]>(
  listener: ((...given: Given) => unknown) | undefined,
  log?: (message: string) => void,
): ((...given: Given) => void) | undefined {
  // What it threw may quote anything that it was shown, and the log holds no values.
  const failed = (): void => log?.("a listener failed");
  const call = async (given: Given): Promise<unknown> => listener?.(...given);
  return listener && ((...given) => call(given).catch(failed));
}
