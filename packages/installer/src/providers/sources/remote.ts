import { providerParts, type ProviderSource } from "@yuba/addresses";
import { formatVersion, parseVersion } from "@yuba/config";
import { warning, type Diagnostic } from "@yuba/diagnostics";
import { shownUrl } from "@yuba/net";
import type { InstallationMethod } from "../../cli-config/model.js";
import { fail, failAs } from "../../failure.js";
import { hostNamed } from "../../hostname.js";
import type { Hosts } from "../../net/hosts.js";
import { expectOk, fieldsOf, jsonOf, listOf, webUrl, type DownloadOptions } from "../../net/http.js";
import type { InstallOptions, PackageId } from "../../options.js";
import { knownHashes } from "../hash.js";
import { aboutProvider } from "../requirements.js";
import { authenticate, mustBeSigned } from "./signature.js";
import type { Offer, Source } from "./source.js";

export interface Remote {
  readonly hosts: Hosts;
  readonly method: InstallationMethod;
  readonly options: InstallOptions;
  readonly warn: (diagnostic: Diagnostic) => void;
}

/** The provider registry protocol, spoken to the host that each provider's source names. */
export function registry(remote: Remote): Source {
  const { hosts, options, warn } = remote;
  const ask = async (provider: ProviderSource, path: string) => {
    const { hostname, namespace, type } = providerParts(provider);
    const reply = await hosts.ask(hostname, "providers", `${namespace}/${type}/${path}`);
    return { url: reply.url, body: reply.status === 404 ? undefined : jsonOf(reply) };
  };
  return {
    name: "its registry",
    async versions(provider) {
      const { body = {} } = await ask(provider, "versions");
      for (const text of listOf(body.warnings)) {
        warn(warning("Notice from the registry", `${aboutProvider(provider)}: ${String(text)}`));
      }
      return versionsAmong(listOf(body.versions).map((entry) => fieldsOf(entry).version));
    },
    async offer(id) {
      const { url, body } = await ask(id.provider, `${id.version}/download/${id.platform.replace("_", "/")}`);
      if (!body) return undefined;
      checkTarget(body, id);
      const fetchFile = async (address: unknown): Promise<Buffer> => {
        const reply = await hosts.http.fetch(webUrl(address, url));
        expectOk(reply);
        return reply.body;
      };
      const sums = await fetchFile(body.shasums_url);
      const listed = Array.from(sums.toString().matchAll(/^([\da-fA-F]{64})[ \t]+\*?(\S+)/gm), ([, sum, name]) => ({
        hash: `zh:${sum!.toLowerCase()}`,
        name,
      }));
      const expected = `zh:${String(body.shasum).toLowerCase()}`;
      if (listed.find(({ name }) => name === body.filename)?.hash !== expected) {
        fail("Checksums disagree", "The registry's checksum for this package is not the one in its list of checksums.");
      }
      if (
        Object.keys(fieldsOf(body.packages)).length > 0 &&
        !hashesIn([fieldsOf(body.packages)[id.platform]]).includes(expected)
      ) {
        fail("Checksums disagree", "The registry's checksum for this package is not the one in its list of packages.");
      }
      const keys = listOf(fieldsOf(body.signing_keys).gpg_public_keys).map((key) => String(fieldsOf(key).ascii_armor));
      const signature = (): Promise<Buffer> => fetchFile(body.shasums_signature_url);
      return {
        location: download(webUrl(body.download_url, url), id, remote),
        expected: [expected],
        vouched: [
          ...listed.map(({ hash }) => hash),
          ...(mustBeSigned(id.provider, options.env) ? [] : hashesIn(body.packages)),
        ],
        authentication: await authenticate({ provider: id.provider, sums, signature, keys, env: options.env, warn }),
      };
    },
  };
}

function checkTarget({ protocols, os, arch }: Record<string, unknown>, { version, platform }: PackageId): void {
  const spoken = listOf(protocols).map(String);
  if (spoken.length > 0 && !spoken.some((protocol) => /^[56](\.|$)/.test(protocol))) {
    const detail = `Version ${version} speaks plugin protocol ${spoken.join(", ")}, and Yuba speaks 5 and 6.`;
    fail("Provider speaks another protocol", `${detail} Choose another version.`);
  }
  const given = `${String(os)}_${String(arch)}`;
  if (given !== platform)
    fail("Invalid answer", `The registry offered a package for ${given} in place of ${platform}.`);
}

/** The network mirror protocol. */
export function networkMirror(remote: Remote): Source {
  const { location } = remote.method;
  if (!/^https:/i.test(location))
    failAs("invalid-input", "Invalid network mirror", "A network mirror's address must start with https://.");
  const root = webUrl(location);
  if (!root.pathname.endsWith("/")) root.pathname += "/";
  const ask = async (provider: ProviderSource, file: string) => {
    const { hostname, namespace, type } = providerParts(provider);
    const path = `./${hostNamed(hostname)}/${namespace}/${type}/${file}.json`;
    const reply = await remote.hosts.fetch(root.host, new URL(path, root));
    return { url: reply.url, body: reply.status === 404 ? {} : jsonOf(reply) };
  };
  return {
    name: shownUrl(root),
    versions: async (provider) => versionsAmong(Object.keys(fieldsOf((await ask(provider, "index")).body.versions))),
    async offer(id) {
      const { url, body } = await ask(id.provider, id.version);
      const archive = fieldsOf(body.archives)[id.platform];
      if (!archive) return undefined;
      const hashes = listOf(fieldsOf(archive).hashes).map(String);
      const expected = knownHashes(hashes);
      if (hashes.length > 0 && expected.length === 0) {
        failAs(
          "unsupported",
          "Unsupported checksums",
          `${shownUrl(url)} lists neither an h1: nor a zh: hash for ${id.platform}.`,
        );
      }
      return {
        location: download(webUrl(fieldsOf(archive).url, url), id, remote),
        expected,
        vouched: remote.method.trustAllHashes && expected.length > 0 ? hashesIn(body.archives) : [],
        authentication: { kind: expected.length > 0 ? "verified-checksum" : "unauthenticated" },
      };
    },
  };
}

function download(url: URL, id: PackageId, remote: Remote): Offer["location"] {
  return { kind: "download", save: (file) => remote.hosts.http.download(url, file, downloadOptions(id, remote)) };
}

export function downloadOptions(id: PackageId, { method, options }: Remote): DownloadOptions {
  return {
    retries: method.downloadRetries,
    onProgress: (received, total) => options.onEvent?.({ kind: "progress", ...id, received, total }),
  };
}

/** Of all the packages that a registry or a mirror lists by platform. */
function hashesIn(packages: unknown): string[] {
  return knownHashes(Object.values(fieldsOf(packages)).flatMap((one) => listOf(fieldsOf(one).hashes).map(String)));
}

function versionsAmong(texts: readonly unknown[]): string[] {
  return texts.flatMap((text) => parseVersion(String(text)) ?? []).map(formatVersion);
}
