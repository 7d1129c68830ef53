import type { IncomingHttpHeaders } from "node:http";

export type Environment = Readonly<Record<string, string | undefined>>;

/** Certificates and keys, as PEM. */
export interface TlsOptions {
  /** Trusted in place of the system's authorities. */
  readonly ca?: string;
  /** The client's own certificate, given with its `key`. */
  readonly cert?: string;
  readonly key?: string;
  /** The name that the server's certificate must have, in place of the URL's host. */
  readonly serverName?: string;
  /** Accepts any server's certificate. */
  readonly insecure?: boolean;
}

/** The surroundings of a client. Nothing is read from the process. */
export interface ClientOptions {
  /** Names the proxies and the trusted certificates. */
  readonly env: Environment;
  /** Where relative paths in `env` start. */
  readonly directory: string;
  readonly tls?: TlsOptions;
  /** Sent with every request, to whichever server it is redirected. */
  readonly headers?: Readonly<Record<string, string>>;
}

/** How often a broken connection, a 429 or a server's error is tried again, with waits that double. */
export interface Retries {
  readonly max: number;
  /** Default: 500. */
  readonly minWaitMs?: number;
  /** Also the longest `Retry-After` that is obeyed. Default: 30,000. */
  readonly maxWaitMs?: number;
}

/** One request, with its redirects and further tries. */
export interface HttpRequest {
  /** A user and password in it are sent as basic authorization, unless `headers` has another. */
  readonly url: URL;
  /** Default: GET. */
  readonly method?: string;
  /** In lower case. But for `content-*`, they never follow a redirect to another server. */
  readonly headers?: Readonly<Record<string, string>>;
  readonly body?: Uint8Array;
  /** Default: none. */
  readonly retries?: Retries;
  /** How long the server may stay silent, at any stage; zero is for ever. Default: two minutes. */
  readonly silenceMs?: number;
  /** False gives a redirect as the reply. */
  readonly followRedirects?: boolean;
  /** The most bytes of a reply that are accepted, once decoded. Default: any number. */
  readonly largestBody?: number;
  readonly signal?: AbortSignal;
}

/** A reply without its body. */
export interface ReplyHead {
  readonly status: number;
  readonly headers: IncomingHttpHeaders;
  /** After redirects. Relative addresses in the body start from here. */
  readonly url: URL;
}

/** A whole reply. */
export interface HttpReply extends ReplyHead {
  readonly body: Buffer;
}
