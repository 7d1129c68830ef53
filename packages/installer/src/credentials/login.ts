import { diagnosticsOf, errorOf, type Result } from "@yuba/diagnostics";
import { hostNamed } from "../hostname.js";
import type { HostOptions, LoginOptions } from "./options.js";
import { setToken, storeFor, type TokenStore } from "./store.js";

/** Obtains a token for a host and stores it. Gives where, or nothing after an error. */
export function login(options: LoginOptions): Promise<Result<TokenStore | undefined>> {
  return reported(options, async (host) => {
    const store = storeFor(host, options);
    const token = await (await import("./oauth.js")).requestToken(host, store, options);
    await setToken(host, token, options);
    return store;
  });
}

/** Forgets a host's stored token, without revoking it. Gives where it was, or nothing if there was none. */
export function logout(options: HostOptions): Promise<Result<TokenStore | undefined>> {
  return reported(options, async (host) =>
    (await setToken(host, undefined, options)) ? storeFor(host, options) : undefined,
  );
}

async function reported<T>(options: HostOptions, work: (host: string) => Promise<T>): Promise<Result<T | undefined>> {
  try {
    return { value: await work(hostNamed(options.hostname)), diagnostics: [] };
  } catch (thrown) {
    const interrupted = options.signal?.aborted && [
      errorOf("interrupted", "Interrupted", "No credentials were changed."),
    ];
    return { value: undefined, diagnostics: interrupted || diagnosticsOf(thrown) };
  }
}
