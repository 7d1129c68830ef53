import type { IncomingHttpHeaders } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import type { Agents } from "../agents.js";
import { reasonOf } from "../failure.js";

export interface Retries {
  readonly max: number;
  readonly minWaitMs: number;
  readonly maxWaitMs: number;
}

export interface HttpRequest {
  readonly method: string;
  readonly url: URL;
  readonly headers: Readonly<Record<string, string>>;
  readonly body?: Uint8Array;
}

export interface HttpResponse {
  readonly status: number;
  readonly headers: IncomingHttpHeaders;
  readonly body: Buffer;
}

/** A server that sends nothing for this long counts as down. */
export const SILENCE_MS = 120_000;
const MOST_REDIRECTS = 10;

/** Tries again after a broken connection, a 429 or a server's error, with waits that double. */
export async function send(request: HttpRequest, agents: Agents, retries: Retries): Promise<HttpResponse> {
  for (let attempt = 0; ; attempt++) {
    let wait = Math.min(retries.minWaitMs * 2 ** attempt, retries.maxWaitMs);
    try {
      const response = await following(request, agents);
      const { status, headers } = response;
      if (attempt >= retries.max || !(status === 429 || (status >= 500 && status !== 501))) return response;
      if (Number(headers["retry-after"]) > 0) wait = Math.min(Number(headers["retry-after"]) * 1000, retries.maxWaitMs);
    } catch (cause) {
      const { code } = cause as NodeJS.ErrnoException;
      if (!code || /CERT|SIGN|^ERR_(SSL|TLS|INVALID)/.test(code)) throw cause;
      if (attempt >= retries.max)
        throw new Error(`${reasonOf(cause)}, on attempt ${attempt + 1} of ${attempt + 1}`, { cause });
    }
    await sleep(wait);
  }
}

/** A write follows only the redirects that keep its method: turned into a GET, it would seem to have succeeded. */
async function following(first: HttpRequest, agents: Agents): Promise<HttpResponse> {
  let request = first;
  for (let hops = 0; hops <= MOST_REDIRECTS; hops++) {
    const response = await exchange(request, agents);
    const followed = request.method === "GET" ? [301, 302, 303, 307, 308] : [307, 308];
    if (!response.headers.location || !followed.includes(response.status)) return response;
    const url = new URL(response.headers.location, request.url);
    if (url.protocol !== "https:" && url.protocol !== request.url.protocol) {
      throw new Error(`the server redirects from ${request.url.protocol} to ${url.protocol}`);
    }
    const trusted =
      url.origin === request.url.origin || (url.hostname === request.url.hostname && !url.port && !request.url.port);
    const kept = Object.entries(request.headers).filter(([name]) => trusted || name.startsWith("content-"));
    request = { ...request, url, headers: Object.fromEntries(kept) };
  }
  throw new Error("the server redirects in a loop");
}

/** For the small JSON services that credentials come from. `what` names the service in errors. */
export async function fetchJson(what: string, request: HttpRequest, agents: Agents): Promise<Record<string, unknown>> {
  const { status, body } = await send(request, agents, { max: 2, minWaitMs: 500, maxWaitMs: 5000 });
  if (status !== 200) throw new Error(`${what} answered with HTTP status ${status}`);
  try {
    return Object(JSON.parse(body.toString())) as Record<string, unknown>;
  } catch {
    throw new Error(`${what} did not answer with JSON`);
  }
}

async function exchange({ method, url, headers, body }: HttpRequest, agents: Agents): Promise<HttpResponse> {
  const { request } = url.protocol === "https:" ? await import("node:https") : await import("node:http");
  const agent = await agents.for(url);
  const length = body && { "content-length": body.length };
  return new Promise((resolve, reject) => {
    const outgoing = request(
      url,
      { method, agent, headers: { ...headers, ...length }, timeout: SILENCE_MS },
      (incoming) => {
        const chunks: Buffer[] = [];
        incoming.on("data", (chunk: Buffer) => chunks.push(chunk)).on("error", reject);
        incoming.on("end", () =>
          resolve({ status: incoming.statusCode!, headers: incoming.headers, body: Buffer.concat(chunks) }),
        );
      },
    );
    outgoing.on("timeout", () =>
      outgoing.destroy(Object.assign(new Error("the server is silent"), { code: "ETIMEDOUT" })),
    );
    outgoing.on("error", reject).end(body);
  });
}
