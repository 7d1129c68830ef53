import { createWriteStream } from "node:fs";
import type { IncomingHttpHeaders, IncomingMessage } from "node:http";
import { pipeline } from "node:stream/promises";
import { setTimeout as sleep } from "node:timers/promises";
import { LANGUAGE_VERSION } from "@yuba/config";
import { DiagnosticError } from "@yuba/diagnostics";
import { codeOf, fail, messageOf } from "../failure.js";
import type { InstallOptions, OutsideRequest } from "../options.js";
import { Agents } from "./agents.js";

export interface RequestOptions {
  /** The header's whole value. It goes only to the scheme, host and port of the first address. */
  readonly authorization?: string;
  /** Makes the request a POST, which is neither retried nor redirected. */
  readonly form?: URLSearchParams;
  readonly retries?: number;
}

export interface Reply {
  readonly status: number;
  readonly headers: IncomingHttpHeaders;
  /** After redirects. Relative addresses in the body start from here. */
  readonly url: URL;
  readonly body: Buffer;
}

type Chunks = AsyncIterable<Buffer>;
type Consume<T> = (head: Omit<Reply, "body">, chunks: Chunks) => Promise<T>;

const LARGEST_DOCUMENT = 64 * 2 ** 20;
const MOST_REDIRECTS = 10;
const DOWNLOAD_PATIENCE_SECONDS = 60;
const LASTING_FAULT = /CERT|SIGNATURE|^(ENOSPC|EACCES|EROFS|EDQUOT|ERR_INVALID_CHAR)$/;

/** An address without its credentials and query, for messages and traces. */
export const shown = (url: URL): string => url.origin + url.pathname;

export function traced<T>({ onRequest }: InstallOptions, request: OutsideRequest, run: () => Promise<T>): Promise<T> {
  return onRequest ? onRequest(request, run) : run();
}

export function webUrl(text: unknown, base?: URL): URL {
  const url = typeof text === "string" && text !== "" && URL.canParse(text, base?.href) && new URL(text, base);
  if (url && /^https?:$/.test(url.protocol)) return url;
  const detail = base ? `${shown(base)} gave an address that is not` : "The address is not";
  return fail("Invalid address", `${detail} an http or https URL.`);
}

export function expectOk({ status, url }: Pick<Reply, "status" | "url">): void {
  if (status >= 200 && status < 300) return;
  if (status !== 401 && status !== 403) fail("Request failed", `${shown(url)} answered with status ${status}.`);
  const remedy = `Check your credentials for ${url.host}; for a registry, run "yuba login".`;
  fail("Access denied", `${shown(url)} answered with status ${status}. ${remedy}`);
}

export function jsonOf(reply: Reply): Record<string, unknown> {
  expectOk(reply);
  try {
    const parsed: unknown = JSON.parse(reply.body.toString());
    if (typeof parsed === "object" && parsed && !Array.isArray(parsed)) return parsed as Record<string, unknown>;
  } catch {
    // The parser's message would quote the body, which may hold a token.
  }
  return fail("Invalid answer", `${shown(reply.url)} did not answer with a JSON object.`);
}

/** Lets a server's JSON be read without trusting its shape. */
export const fieldsOf = (value: unknown): Record<string, unknown> => Object(value) as Record<string, unknown>;
export const listOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);

export class Http {
  readonly agents: Agents;
  readonly #options: InstallOptions;

  constructor(options: InstallOptions) {
    this.#options = options;
    this.agents = new Agents(options);
  }

  /** Gives any status that another try would not mend. */
  fetch(url: URL, options: RequestOptions = {}): Promise<Reply> {
    const { registryRetries, timeoutSeconds } = this.#options.cliConfig;
    const retries = options.form ? 0 : registryRetries;
    return this.#request(url, { retries, ...options }, timeoutSeconds, async (head, chunks) => {
      const parts: Buffer[] = [];
      let size = 0;
      for await (const chunk of chunks) {
        size += chunk.length;
        if (size > LARGEST_DOCUMENT) fail("Invalid answer", `${shown(head.url)} sent more than 64 MB.`);
        parts.push(chunk);
      }
      return { ...head, body: Buffer.concat(parts) };
    });
  }

  download(
    url: URL,
    file: string,
    options: RequestOptions & { readonly onProgress?: (received: number, total?: number) => void },
  ): Promise<void> {
    const { downloadRetries, timeoutSeconds } = this.#options.cliConfig;
    const patience = Math.max(timeoutSeconds, DOWNLOAD_PATIENCE_SECONDS);
    return this.#request(url, { ...options, retries: options.retries ?? downloadRetries }, patience, (head, chunks) => {
      expectOk(head);
      const total = Number(head.headers["content-length"]) || undefined;
      async function* counted(): Chunks {
        let [received, reportedAt] = [0, Date.now()];
        for await (const chunk of chunks) {
          received += chunk.length;
          if (Date.now() - reportedAt >= 100) {
            options.onProgress?.(received, total);
            reportedAt = Date.now();
          }
          yield chunk;
        }
        options.onProgress?.(received, total);
      }
      return pipeline(counted(), createWriteStream(file));
    });
  }

  async #request<T>(url: URL, options: RequestOptions, patience: number, consume: Consume<T>): Promise<T> {
    const { signal } = this.#options;
    const request = { kind: "http", method: options.form ? "POST" : "GET", url: shown(url) } as const;
    for (let tries = 1; ; tries++) {
      try {
        return await traced(this.#options, request, () => this.#follow(url, options, patience, consume));
      } catch (thrown) {
        if (thrown instanceof DiagnosticError || signal?.aborted) throw thrown;
        if (tries > (options.retries ?? 0) || LASTING_FAULT.test(codeOf(thrown) ?? "")) {
          const after = tries > 1 ? ` after ${tries} tries` : "";
          fail("Request failed", `${shown(url)} could not be fetched${after}: ${messageOf(thrown)}.`);
        }
        const asked = Number(fieldsOf(thrown).retryAfter) * 1000;
        await sleep(Math.min(asked || 250 * 2 ** tries, 30_000), undefined, { signal });
      }
    }
  }

  async #follow<T>(first: URL, options: RequestOptions, patience: number, consume: Consume<T>): Promise<T> {
    const authorization = options.authorization ?? basicAuthorization(first);
    for (let [url, hops] = [first, 0]; hops <= MOST_REDIRECTS; hops++) {
      const own = url.origin === first.origin ? authorization : undefined;
      const { response, chunks } = await this.#send(url, { ...options, authorization: own }, patience);
      try {
        const { statusCode: status = 0, headers } = response;
        if (status === 429 || (status >= 500 && status !== 501)) {
          throw Object.assign(new Error(`status ${status}`), { retryAfter: headers["retry-after"] });
        }
        if (options.form || ![301, 302, 303, 307, 308].includes(status)) {
          return await consume({ status, headers, url }, chunks);
        }
        const next = webUrl(headers.location, url);
        if (url.protocol === "https:" && next.protocol === "http:") {
          fail("Insecure redirect", `${shown(url)} redirects to ${shown(next)}, which is not encrypted.`);
        }
        url = next;
      } finally {
        response.destroy();
      }
    }
    return fail("Too many redirects", `${shown(first)} redirects more than ${MOST_REDIRECTS} times.`);
  }

  /** `patience` is how many seconds the server may stay silent, at any stage; zero is for ever. */
  async #send(
    url: URL,
    { authorization, form }: RequestOptions,
    patience: number,
  ): Promise<{ response: IncomingMessage; chunks: Chunks }> {
    const { request } = url.protocol === "https:" ? await import("node:https") : await import("node:http");
    const { signal, env } = this.#options;
    const outgoing = request(shown(url) + url.search, {
      method: form ? "POST" : "GET",
      agent: await this.agents.for(url),
      signal,
      headers: {
        "user-agent": `OpenTofu/${LANGUAGE_VERSION} (Yuba) ${env.TF_APPEND_USER_AGENT ?? ""}`.trim(),
        "x-terraform-version": LANGUAGE_VERSION,
        ...(authorization && { authorization }),
        ...(form && { "content-type": "application/x-www-form-urlencoded", accept: "application/json" }),
      },
    });
    return new Promise((resolve, reject) => {
      let incoming: IncomingMessage | undefined;
      const giveUp = (): void => {
        const silence = new Error(`no answer for ${patience} s`);
        (incoming ?? outgoing).destroy(silence);
        reject(silence);
      };
      const timer = patience > 0 ? setTimeout(giveUp, Math.min(patience, 86_400) * 1000) : undefined;
      async function* chunksOf(response: IncomingMessage): Chunks {
        for await (const chunk of response as Chunks) {
          timer?.refresh();
          yield chunk;
        }
      }
      outgoing.on("close", () => clearTimeout(timer)).on("error", reject);
      outgoing.on("response", (response) => resolve({ response: (incoming = response), chunks: chunksOf(response) }));
      outgoing.end(form?.toString());
    });
  }
}

export function basic(user: string, password: string): string {
  return `Basic ${Buffer.from(`${user}:${password}`).toString("base64")}`;
}

/** Undoes percent-encoding, and leaves a stray `%` as it is. */
export function decoded(text: string): string {
  return text.replace(/(%[\da-f]{2})+/gi, (run) => Buffer.from(run.replaceAll("%", ""), "hex").toString());
}

function basicAuthorization({ username, password }: URL): string | undefined {
  return username || password ? basic(decoded(username), decoded(password)) : undefined;
}
