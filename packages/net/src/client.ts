import type { Agent } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import { DiagnosticError } from "@yuba/diagnostics";
import { exchange, type Exchange } from "./exchange.js";
import { describeFailure, RequestError, shownUrl } from "./failure.js";
import type { ClientOptions, HttpReply, HttpRequest, ReplyHead } from "./types.js";
import { basicAuthorization, percentDecoded } from "./url.js";

const MOST_REDIRECTS = 10;
/** Of a certificate, the request itself or the local disk: another try would end the same way. */
const LASTING_FAULT = /CERT|SIGN|^ERR_(SSL|TLS|INVALID|OSSL)|^(ENOSPC|EACCES|EROFS|EDQUOT)$/;

const isPassing = (status: number): boolean => status === 408 || status === 429 || (status >= 500 && status !== 501);

/** Makes requests under one set of proxy and certificate settings. It loads nothing until the first. */
export class HttpClient {
  readonly #options: ClientOptions;
  #agent: Promise<Agent> | undefined;

  constructor(options: ClientOptions) {
    this.#options = options;
  }

  /** The same settings for another library, such as a vendor's SDK. It serves both http and https. */
  agent(): Promise<Agent> {
    return (this.#agent ??= import("./router.js").then(({ Router }) => new Router(this.#options)));
  }

  /** Gives the last reply, whatever its status. Rejects with a `RequestError`, or for the signal. */
  fetch(request: HttpRequest): Promise<HttpReply> {
    return this.stream(request, async (head, chunks) => {
      const parts: Buffer[] = [];
      for await (const chunk of chunks) parts.push(chunk);
      return { ...head, body: Buffer.concat(parts) };
    });
  }

  /** Like `fetch`, but hands the body to `consume`, afresh on each try. A `DiagnosticError` from that is passed on. */
  async stream<T>(
    request: HttpRequest,
    consume: (head: ReplyHead, chunks: AsyncIterable<Buffer>) => Promise<T>,
  ): Promise<T> {
    const { signal, retries: { max = 0, minWaitMs = 500, maxWaitMs = 30_000 } = {} } = request;
    for (let tries = 1; ; tries++) {
      let [current, askedMs]: [Exchange?, number?] = [];
      try {
        current = await this.#follow(request);
        if (tries > max || !isPassing(current.head.status)) return await consume(current.head, current.chunks);
        askedMs = retryAfterMs(current.head);
      } catch (cause) {
        if (cause instanceof RequestError || cause instanceof DiagnosticError || signal?.aborted) throw cause;
        if (tries > max || LASTING_FAULT.test((cause as NodeJS.ErrnoException).code ?? "")) {
          const after = tries > 1 ? `, after ${tries} tries` : "";
          throw new RequestError("Request failed", describeFailure(cause) + after, { cause });
        }
      } finally {
        current?.end();
      }
      await sleep(Math.min(askedMs ?? minWaitMs * 2 ** (tries - 1), maxWaitMs), undefined, { signal });
    }
  }

  /** Ends the connections that are kept open. */
  async close(): Promise<void> {
    (await this.#agent)?.destroy();
  }

  /** A write follows only the redirects that keep its method: turned into a GET, it would seem to have succeeded. */
  async #follow(request: HttpRequest): Promise<Exchange> {
    const { method = "GET", followRedirects = true } = request;
    const followed = method === "GET" ? [301, 302, 303, 307, 308] : [307, 308];
    const own = Object.entries({ ...loginOf(request.url), ...request.headers });
    for (let [url, hops] = [request.url, 0]; hops <= MOST_REDIRECTS; hops++) {
      const kept = own.filter(([name]) => isSameServer(request.url, url) || name.startsWith("content-"));
      const headers = { ...this.#options.headers, ...Object.fromEntries(kept) };
      const current = await exchange({ ...request, url, headers }, await this.agent());
      const { location } = current.head.headers;
      if (!followRedirects || !location || !followed.includes(current.head.status)) return current;
      current.end();
      url = redirected(url, location);
    }
    throw new RequestError("Too many redirects", `the server redirects more than ${MOST_REDIRECTS} times`);
  }
}

function loginOf({ username, password }: URL): Record<string, string> {
  if (!username && !password) return {};
  return { authorization: basicAuthorization(percentDecoded(username), percentDecoded(password)) };
}

/** A move from a host's usual http port to its usual https one stays on the server. */
function isSameServer(first: URL, next: URL): boolean {
  return first.origin === next.origin || (first.hostname === next.hostname && !first.port && !next.port);
}

function redirected(from: URL, location: string): URL {
  const next = URL.canParse(location, from.href) ? new URL(location, from) : undefined;
  if (!next || !/^https?:$/.test(next.protocol))
    throw new RequestError("Invalid address", "the server redirects to what is not an http or https URL");
  if (from.protocol === "https:" && next.protocol === "http:")
    throw new RequestError("Insecure redirect", `the server redirects to ${shownUrl(next)}, which is not encrypted`);
  return next;
}

/** The header holds seconds, or a date. */
function retryAfterMs({ headers: { "retry-after": asked = "" } }: ReplyHead): number | undefined {
  const wait = /^\d+$/.test(asked) ? Number(asked) * 1000 : Date.parse(asked) - Date.now();
  return wait > 0 ? wait : undefined;
}
