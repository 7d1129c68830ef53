import { createHash, randomUUID } from "node:crypto";
import type { HttpClient, HttpReply } from "@yuba/net";
import { jsonIn } from "../json.js";
import { missingBucket } from "../missing-bucket.js";
import type { Settings } from "../settings.js";
import { signerFor } from "./signer.js";

type Headers = Record<string, string>;

/** What an object's request adds to the usual ones. */
export interface Extras {
  readonly query?: Readonly<Record<string, string | undefined>>;
  readonly headers?: Headers;
}

/** The fields of the JSON API's replies that are read. */
interface Resource {
  readonly generation?: string;
  readonly items?: readonly { readonly name: string }[];
  readonly nextPageToken?: string;
  readonly error?: { readonly message?: string };
}

const SCOPE = "https://www.googleapis.com/auth/devstorage.read_write";
const RETRIES = { max: 5, minWaitMs: 1000 };

/** Objects, through Cloud Storage's JSON API. */
export class Bucket {
  readonly name: string;
  readonly #endpoint: string;
  readonly #client: HttpClient;
  readonly #sign: () => Promise<Headers>;

  static async open(settings: Settings, client: HttpClient): Promise<Bucket> {
    const universeDomain = settings.text("universe_domain", "GOOGLE_BACKEND_UNIVERSE_DOMAIN");
    const custom = settings.text(
      "storage_custom_endpoint",
      "GOOGLE_BACKEND_STORAGE_CUSTOM_ENDPOINT",
      "GOOGLE_STORAGE_CUSTOM_ENDPOINT",
    );
    const emulator = custom ? undefined : settings.variable("STORAGE_EMULATOR_HOST");
    const address = custom ?? emulator ?? `storage.${universeDomain ?? "googleapis.com"}`;
    const url = address.includes("://") ? address : `${emulator ? "http" : "https"}://${address}`;
    if (!URL.canParse(url)) throw new Error('"storage_custom_endpoint" is not a URL');
    const sign = emulator ? async () => ({}) : await signerFor(SCOPE, settings, client, universeDomain);
    return new Bucket(settings.text("bucket")!, url.replace(/(\/storage\/v1(\/b)?)?\/*$/, ""), client, sign);
  }

  private constructor(name: string, endpoint: string, client: HttpClient, sign: () => Promise<Headers>) {
    this.name = name;
    this.#endpoint = endpoint;
    this.#client = client;
    this.#sign = sign;
  }

  /** Nothing if there is no such object. */
  async generationOf(name: string): Promise<string | undefined> {
    const reply = await this.#call("GET", name, {}, [404]);
    return reply && generationIn(reply);
  }

  async download(name: string, { query, headers }: Extras): Promise<Buffer | undefined> {
    return (await this.#call("GET", name, { query: { ...query, alt: "media" }, headers }, [404]))?.body;
  }

  /** Gives the new generation, or nothing if a condition in the query does not hold. The server checks the digest. */
  async upload(name: string, bytes: Uint8Array, { query, headers }: Extras): Promise<string | undefined> {
    const boundary = randomUUID();
    const part = `--${boundary}\r\nContent-Type: application/json\r\n\r\n`;
    const described = JSON.stringify({ name, md5Hash: createHash("md5").update(bytes).digest("base64") });
    const body = Buffer.concat([
      Buffer.from(`${part}${described}\r\n${part}`),
      bytes,
      Buffer.from(`\r\n--${boundary}--`),
    ]);
    const extras = {
      query: { ...query, name, uploadType: "multipart" },
      headers: { ...headers, "content-type": `multipart/related; boundary=${boundary}` },
    };
    const reply = await this.#call("POST", "", extras, query?.ifGenerationMatch ? [412] : [], body);
    return reply && generationIn(reply);
  }

  /** False if there is no such object, or a condition in the query does not hold. */
  async delete(name: string, extras: Extras = {}): Promise<boolean> {
    return (await this.#call("DELETE", name, extras, [404, 412])) !== undefined;
  }

  /** The objects directly under a prefix. A page may be empty though more follow. */
  async list(prefix: string): Promise<string[]> {
    const names: string[] = [];
    let pageToken: string | undefined;
    do {
      const page = resourceIn((await this.#call("GET", "", { query: { prefix, delimiter: "/", pageToken } }, []))!);
      if (!page) throw new Error("the list of objects is not JSON");
      names.push(...(page.items ?? []).map(({ name }) => name));
      pageToken = page.nextPageToken;
    } while (pageToken);
    return names;
  }

  /** Turns a refusal with one of the `expected` statuses into nothing, unless it is the bucket that is missing. */
  async #call(
    method: string,
    name: string,
    extras: Extras,
    expected: readonly number[],
    body?: Buffer,
  ): Promise<HttpReply | undefined> {
    const objects = `${this.#endpoint}${body ? "/upload" : ""}/storage/v1/b/${encodeURIComponent(this.name)}/o`;
    const url = new URL(name ? `${objects}/${encodeURIComponent(name)}` : objects);
    for (const [key, value] of Object.entries(extras.query ?? {})) if (value) url.searchParams.set(key, value);
    const headers = { ...(await this.#sign()), ...extras.headers };
    const reply = await this.#client.fetch({ method, url, headers, body, retries: RETRIES });
    if (reply.status >= 200 && reply.status < 300) return reply;
    const message = resourceIn(reply)?.error?.message ?? `the server answered with HTTP status ${reply.status}`;
    if (/bucket does not exist/i.test(message)) throw new Error(missingBucket(this.name));
    if (expected.includes(reply.status)) return undefined;
    throw new Error(message);
  }
}

const resourceIn = ({ body }: HttpReply): Resource | undefined => jsonIn<Resource>(body);

function generationIn(reply: HttpReply): string {
  const generation = resourceIn(reply)?.generation;
  if (!generation) throw new Error("the server's answer does not describe an object");
  return String(generation);
}
