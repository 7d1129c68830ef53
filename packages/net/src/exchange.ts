import type { Agent, IncomingMessage } from "node:http";
import { PHRASES } from "@yuba/diagnostics";
import { RequestError, shownUrl } from "./failure.js";
import type { HttpRequest, ReplyHead } from "./types.js";

export type Chunks = AsyncIterable<Buffer>;

export interface Exchange {
  readonly head: ReplyHead;
  readonly chunks: Chunks;
  /** Drops what has not been read. A connection whose reply was read whole stays open for the next. */
  readonly end: () => void;
}

const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** One request on one connection, as far as the head of its reply. */
export async function exchange(request: HttpRequest, agent: Agent): Promise<Exchange> {
  const { url, method, body, signal, silenceMs = 120_000 } = request;
  const client = url.protocol === "https:" ? await import("node:https") : await import("node:http");
  const headers = { "accept-encoding": "gzip", ...request.headers, ...(body && { "content-length": body.length }) };
  const outgoing = client.request(shownUrl(url) + url.search, { method, headers, agent, signal });
  return new Promise((resolve, reject) => {
    let incoming: IncomingMessage | undefined;
    let sent = 0;
    const giveUp = (): void => {
      const silence = new Error(`no answer for ${silenceMs / 1000} s (${PHRASES.timedOut})`);
      (incoming ?? outgoing).destroy(silence);
      reject(silence);
    };
    const timer = silenceMs > 0 ? setTimeout(giveUp, Math.min(silenceMs, LONGEST_TIMER_MS)) : undefined;
    const abort = (): void => reject(signal?.reason as Error);
    // Until a proxy has made its tunnel, the request has no socket and reports nothing.
    signal?.addEventListener("abort", abort);
    const forget = (): void => {
      clearTimeout(timer);
      signal?.removeEventListener("abort", abort);
    };
    outgoing.on("close", forget).on("error", (cause) => {
      forget();
      reject(cause);
    });
    outgoing.on("response", (response) => {
      incoming = response;
      const head = { status: response.statusCode!, headers: response.headers, url };
      resolve({ head, chunks: chunksOf(response, request, () => timer?.refresh()), end: () => response.destroy() });
    });
    // In pieces, so that a long upload that keeps moving does not count as silence.
    const upload = (failure?: Error | null): void => {
      if (failure) return;
      timer?.refresh();
      const piece = body?.subarray(sent, (sent += 2 ** 18));
      if (body && sent < body.length) outgoing.write(piece, upload);
      else outgoing.end(piece);
    };
    upload();
  });
}

async function* chunksOf(response: IncomingMessage, request: HttpRequest, onChunk: () => void): Chunks {
  const { largestBody = Infinity } = request;
  let size = 0;
  for await (const chunk of await decoded(response)) {
    onChunk();
    size += chunk.length;
    if (size > largestBody) throw new RequestError("Invalid answer", `the reply has more than ${largestBody} bytes`);
    yield chunk;
  }
}

async function decoded(response: IncomingMessage): Promise<Chunks> {
  const isEmpty = response.statusCode === 204 || response.headers["content-length"] === "0";
  if (isEmpty || !/^(x-)?gzip$/i.test(response.headers["content-encoding"] ?? "")) return response;
  const [{ pipeline }, { createGunzip }] = [await import("node:stream"), await import("node:zlib")];
  // A failure of either stream reaches whoever reads the second.
  return pipeline(response, createGunzip(), () => {});
}
