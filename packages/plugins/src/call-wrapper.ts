/** Wraps each call to a provider, such as to trace it. `method` is the call's name in protocol 6. */
export type CallWrapper = <T>(method: string, run: () => Promise<T>) => Promise<T>;
