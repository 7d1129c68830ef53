import type { HttpClient, HttpReply } from "@yuba/net";
import { answerIn, jsonIn, succeeded } from "../json.js";

/** The fields of the JSON:API resources that are read. */
export interface Resource {
  readonly id: string;
  readonly attributes: {
    readonly name: string;
    readonly operations?: boolean;
    readonly "execution-mode"?: string;
    readonly "tag-names"?: readonly string[];
    readonly "hosted-state-download-url"?: string;
  };
  readonly relationships?: { readonly "current-state-version"?: { readonly data?: unknown } };
}

interface Page {
  readonly data: readonly Resource[];
  readonly meta?: { readonly pagination?: { readonly "next-page"?: number | null } };
}

interface Call {
  readonly body?: object;
  /** A status that is an answer rather than a failure. */
  readonly expected?: number;
  /** For a request whose second try could not tell its own first from another's. */
  readonly once?: boolean;
}

const RETRIES = { max: 3 };

/** The `tfe.v2` API of HCP Terraform, and of the servers that follow it. */
export class Api {
  readonly #client: HttpClient;
  readonly #root: URL;
  readonly #authorization: string;

  constructor(client: HttpClient, root: URL, authorization: string) {
    this.#client = client;
    this.#root = root;
    this.#authorization = authorization;
  }

  /** Nothing for the `expected` status. */
  async call(method: string, path: string, { body, expected, once }: Call = {}): Promise<HttpReply | undefined> {
    const type = "application/vnd.api+json";
    const reply = await this.#client.fetch({
      method,
      url: new URL(path, this.#root),
      headers: { authorization: this.#authorization, accept: type, "content-type": type },
      body: body && Buffer.from(JSON.stringify(body)),
      retries: once ? undefined : RETRIES,
    });
    return reply.status === expected ? undefined : accepted(reply);
  }

  /** Nothing if it does not exist, or the token may not see it: the server does not tell them apart. */
  async find(path: string): Promise<Resource | undefined> {
    const reply = await this.call("GET", path, { expected: 404 });
    return reply && answerIn<{ data: Resource }>(reply).data;
  }

  async create(path: string, data: object): Promise<Resource> {
    return answerIn<{ data: Resource }>((await this.call("POST", path, { body: { data } }))!).data;
  }

  async list(path: string, filters: Readonly<Record<string, string | undefined>>): Promise<Resource[]> {
    const found: Resource[] = [];
    const query = new URLSearchParams({ "page[size]": "100" });
    for (const [name, value] of Object.entries(filters)) if (value) query.set(name, value);
    for (let [page, next] = [0, 1]; next > page;) {
      page = next;
      query.set("page[number]", String(page));
      const { data, meta } = answerIn<Page>((await this.call("GET", `${path}?${query.toString()}`))!);
      found.push(...data);
      next = meta?.pagination?.["next-page"] ?? 0;
    }
    return found;
  }

  /** The token goes only to the API's own server. */
  async download(address: string): Promise<Buffer> {
    const url = new URL(address, this.#root);
    const headers = url.origin === this.#root.origin ? { authorization: this.#authorization } : undefined;
    return accepted(await this.#client.fetch({ url, headers, retries: RETRIES })).body;
  }
}

function accepted(reply: HttpReply): HttpReply {
  if (succeeded(reply)) return reply;
  const first = jsonIn<{ errors?: { title?: string; detail?: string }[] }>(reply.body)?.errors?.[0];
  const reason = reply.status === 401 ? 'the token is not valid; run "yuba login"' : (first?.detail ?? first?.title);
  throw new Error(`the server answered with HTTP status ${reply.status}${reason ? `: ${reason}` : ""}`);
}
