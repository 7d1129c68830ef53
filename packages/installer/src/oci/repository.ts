import { createHash } from "node:crypto";
import { basicAuthorization, type HttpReply } from "@yuba/net";
import { fail } from "../failure.js";
import { fieldsOf, jsonOf, listOf, webUrl, type DownloadOptions, type Http } from "../net/http.js";
import type { InstallOptions } from "../options.js";
import { digestOf } from "../providers/hash.js";
import { parseRepository, type RepositoryAddress } from "./address.js";
import { loginFor } from "./credentials.js";

export const DIGEST = /^(sha256:[\da-f]{64}|sha512:[\da-f]{128})$/;

const MANIFESTS = "application/vnd.oci.image.manifest.v1+json, application/vnd.oci.image.index.v1+json";

/** One repository of a registry that speaks the OCI Distribution protocol, with a token of its own. */
export class Repository {
  readonly shown: string;
  readonly #address: RepositoryAddress;
  readonly #root: URL;
  readonly #http: Http;
  readonly #options: InstallOptions;
  #authorization: string | undefined;

  constructor(address: string, http: Http, options: InstallOptions) {
    this.#address = parseRepository(address);
    const { host, name } = this.#address;
    this.shown = `${host}/${name}`;
    this.#root = new URL(`https://${host === "docker.io" ? "registry-1.docker.io" : host}/v2/${name}/`);
    this.#http = http;
    this.#options = options;
  }

  /** None if there is no such repository. */
  async tags(): Promise<string[]> {
    const tags: string[] = [];
    const asked = new Set<string>();
    for (let next: string | undefined = "tags/list"; next && !asked.has(next);) {
      asked.add(next);
      const reply = await this.#get(next);
      if (reply.status === 404) break;
      tags.push(...listOf(jsonOf(reply).tags).map(String));
      // Only the query is taken from the link, so the token stays with this repository.
      next = /<[^>?]*(\?[^>]*)>;\s*rel="?next/.exec(String(reply.headers.link))?.[1]?.replace(/^/, "tags/list");
    }
    return tags;
  }

  /** The manifest or index with this tag or digest, which must be of this type of artifact. */
  async manifest(reference: string, artifactType: string): Promise<Record<string, unknown>> {
    const reply = await this.#get(`manifests/${reference}`);
    if (reply.status === 404) fail("Artifact not found", `${this.shown} has no OCI artifact "${reference}".`);
    const manifest = jsonOf(reply);
    const [algorithm = "", expected] = DIGEST.test(reference) ? reference.split(":") : [];
    if (expected && createHash(algorithm).update(reply.body).digest("hex") !== expected) this.#corrupt(reference);
    if (manifest.artifactType !== artifactType)
      fail("Wrong kind of artifact", `"${reference}" in ${this.shown} must have the artifact type ${artifactType}.`);
    return manifest;
  }

  /** The digest of the one zip archive among a manifest's layers. */
  archiveIn(manifest: Record<string, unknown>): string {
    const archives = listOf(manifest.layers)
      .map(fieldsOf)
      .filter(({ mediaType }) => mediaType === "archive/zip");
    if (archives.length !== 1)
      fail("Wrong kind of artifact", `The manifest in ${this.shown} must have exactly one layer of type archive/zip.`);
    return this.digestIn(archives[0]!);
  }

  digestIn({ digest }: Record<string, unknown>): string {
    if (typeof digest === "string" && DIGEST.test(digest)) return digest;
    return fail("Invalid answer", `A manifest in ${this.shown} has a digest that is neither sha256 nor sha512.`);
  }

  async download(digest: string, file: string, options: DownloadOptions = {}): Promise<void> {
    const url = new URL(`blobs/${digest}`, this.#root);
    await this.#http.download(url, file, { ...options, authorization: this.#authorization });
    const [algorithm = "", expected] = digest.split(":");
    if ((await digestOf(file, algorithm, this.#options.signal)) !== expected) this.#corrupt(digest);
  }

  #corrupt(digest: string): never {
    return fail("Artifact is corrupt", `What ${this.shown} gave for ${digest} has another digest.`);
  }

  async #get(path: string): Promise<HttpReply> {
    const url = new URL(path, this.#root);
    const send = (): Promise<HttpReply> =>
      this.#http.fetch(url, { authorization: this.#authorization, accept: `${MANIFESTS}, application/json` });
    let reply = await send();
    // A server that a redirect led to has no claim to this registry's credentials.
    if (reply.status === 401 && reply.url.origin === url.origin) {
      this.#authorization = await this.#answer(reply.headers["www-authenticate"] ?? "");
      if (this.#authorization) reply = await send();
    }
    return this.#allowed(reply);
  }

  #allowed(reply: HttpReply): HttpReply {
    if (reply.status !== 401 && reply.status !== 403) return reply;
    const remedy = 'Check its name, and sign in with "docker login" or an oci_credentials block.';
    return fail("Access denied", `${this.shown} answered with status ${reply.status}. ${remedy}`);
  }

  async #answer(challenge: string): Promise<string | undefined> {
    const { username, password = "", accessToken, refreshToken } = await loginFor(this.#address, this.#options);
    const basic = username ? basicAuthorization(username, password) : undefined;
    if (!/^bearer /i.test(challenge)) return basic;
    if (accessToken && this.#authorization !== `Bearer ${accessToken}`) return `Bearer ${accessToken}`;
    const parameter = (name: string): string => new RegExp(`\\b${name}="([^"]*)"`, "i").exec(challenge)?.[1] ?? "";
    const realm = webUrl(parameter("realm"), this.#root);
    if (realm.protocol !== "https:")
      fail("Insecure address", `${this.shown} wants its token fetched without encryption.`);
    const wanted = { service: parameter("service"), scope: `repository:${this.#address.name}:pull` };
    const grant = refreshToken && { grant_type: "refresh_token", refresh_token: refreshToken, client_id: "yuba" };
    if (!grant) for (const [name, value] of Object.entries(wanted)) realm.searchParams.set(name, value);
    const request = grant ? { form: new URLSearchParams({ ...wanted, ...grant }) } : { authorization: basic };
    const issued = jsonOf(this.#allowed(await this.#http.fetch(realm, request)));
    const token = issued.access_token || issued.token;
    return typeof token === "string" ? `Bearer ${token}` : undefined;
  }
}
