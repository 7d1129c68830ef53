import { createWriteStream } from "node:fs";
import { pipeline } from "node:stream/promises";
import { LANGUAGE_VERSION } from "@yuba/diagnostics";
import { HttpClient, RequestError, shownUrl, type HttpReply, type HttpRequest } from "@yuba/net";
import { fail } from "../failure.js";
import type { InstallOptions, OutsideRequest } from "../options.js";

export interface RequestOptions {
  /** The header's whole value. */
  readonly authorization?: string;
  readonly accept?: string;
  /** Makes the request a POST, which is neither retried nor redirected. */
  readonly form?: URLSearchParams;
  readonly retries?: number;
}

export interface DownloadOptions extends RequestOptions {
  readonly onProgress?: (received: number, total?: number) => void;
}

const LARGEST_DOCUMENT = 64 * 2 ** 20;
const DOWNLOAD_PATIENCE_SECONDS = 60;

export function traced<T>({ onRequest }: InstallOptions, request: OutsideRequest, run: () => Promise<T>): Promise<T> {
  return onRequest ? onRequest(request, run) : run();
}

export function webUrl(text: unknown, base?: URL): URL {
  const url = typeof text === "string" && text !== "" && URL.canParse(text, base?.href) && new URL(text, base);
  if (url && /^https?:$/.test(url.protocol)) return url;
  const detail = base ? `${shownUrl(base)} gave an address that is not` : "The address is not";
  return fail("Invalid address", `${detail} an http or https URL.`);
}

export function expectOk({ status, url }: Pick<HttpReply, "status" | "url">): void {
  if (status >= 200 && status < 300) return;
  if (status !== 401 && status !== 403) fail("Request failed", `${shownUrl(url)} answered with status ${status}.`);
  const remedy = `Check your credentials for ${url.host}; for a registry, run "yuba login".`;
  fail("Access denied", `${shownUrl(url)} answered with status ${status}. ${remedy}`);
}

export function jsonOf(reply: HttpReply): Record<string, unknown> {
  expectOk(reply);
  try {
    const parsed: unknown = JSON.parse(reply.body.toString());
    if (typeof parsed === "object" && parsed && !Array.isArray(parsed)) return parsed as Record<string, unknown>;
  } catch {
    // The parser's message would quote the body, which may hold a token.
  }
  return fail("Invalid answer", `${shownUrl(reply.url)} did not answer with a JSON object.`);
}

/** Lets a server's JSON be read without trusting its shape. */
export const fieldsOf = (value: unknown): Record<string, unknown> => Object(value) as Record<string, unknown>;
export const listOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);

/** Requests with the CLI configuration's limits, traced, and with failures as diagnostics. */
export class Http {
  readonly client: HttpClient;
  readonly #options: InstallOptions;

  constructor(options: InstallOptions) {
    const { env, directory } = options;
    const headers = {
      "user-agent": `OpenTofu/${LANGUAGE_VERSION} (Yuba) ${env.TF_APPEND_USER_AGENT ?? ""}`.trim(),
      "x-terraform-version": LANGUAGE_VERSION,
    };
    this.#options = options;
    this.client = new HttpClient({ env, directory, headers });
  }

  fetch(url: URL, options: RequestOptions = {}): Promise<HttpReply> {
    const { registryRetries, timeoutSeconds } = this.#options.cliConfig;
    return this.#send(url, { retries: options.form ? 0 : registryRetries, ...options }, timeoutSeconds, (request) =>
      this.client.fetch({ ...request, largestBody: LARGEST_DOCUMENT }),
    );
  }

  download(url: URL, file: string, options: DownloadOptions): Promise<void> {
    const { downloadRetries, timeoutSeconds } = this.#options.cliConfig;
    const { retries = downloadRetries, onProgress } = options;
    return this.#send(url, { ...options, retries }, Math.max(timeoutSeconds, DOWNLOAD_PATIENCE_SECONDS), (request) =>
      this.client.stream(request, (head, chunks) => {
        expectOk(head);
        const total = (!head.headers["content-encoding"] && Number(head.headers["content-length"])) || undefined;
        const report = (received: number): void => onProgress?.(received, total);
        return pipeline(counted(chunks, report), createWriteStream(file));
      }),
    );
  }

  async #send<T>(
    url: URL,
    { authorization, accept, form, retries = 0 }: RequestOptions,
    patienceSeconds: number,
    run: (request: HttpRequest) => Promise<T>,
  ): Promise<T> {
    const method = form ? "POST" : "GET";
    const request: HttpRequest = {
      url,
      method,
      headers: {
        ...(authorization && { authorization }),
        ...(accept && { accept }),
        ...(form && { "content-type": "application/x-www-form-urlencoded", accept: "application/json" }),
      },
      body: form && Buffer.from(form.toString()),
      followRedirects: !form,
      retries: { max: retries },
      silenceMs: patienceSeconds * 1000,
      signal: this.#options.signal,
    };
    try {
      return await traced(this.#options, { kind: "http", method, url: shownUrl(url) }, () => run(request));
    } catch (thrown) {
      if (!(thrown instanceof RequestError)) throw thrown;
      return fail(thrown.summary, `${shownUrl(url)} could not be fetched: ${thrown.message}.`);
    }
  }
}

async function* counted(chunks: AsyncIterable<Buffer>, report: (received: number) => void): AsyncIterable<Buffer> {
  let [received, reportedAt] = [0, Date.now()];
  for await (const chunk of chunks) {
    received += chunk.length;
    if (Date.now() - reportedAt >= 100) {
      report(received);
      reportedAt = Date.now();
    }
    yield chunk;
  }
  report(received);
}
