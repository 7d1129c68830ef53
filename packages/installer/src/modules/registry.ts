import { compareVersions, formatVersion, parseConstraints, parseVersion, satisfies } from "@yuba/config";
import type { ModuleSource, Version } from "@yuba/config";
import { type HttpReply } from "@yuba/net";
import { remembered } from "../concurrency.js";
import { fail, failAs } from "../failure.js";
import type { Hosts } from "../net/hosts.js";
import { expectOk, fieldsOf, jsonOf, listOf, webUrl } from "../net/http.js";
import { referredTo } from "./getters/http.js";

export interface Release {
  readonly version: string;
  /** A module source; or with `direct`, the URL of an archive of any kind. */
  readonly location: string;
  readonly direct?: { readonly authorization: string | undefined };
}

/** The module registry protocol. */
export class ModuleRegistry {
  readonly #hosts: Hosts;
  readonly #replies = new Map<string, Promise<HttpReply>>();

  constructor(hosts: Hosts) {
    this.#hosts = hosts;
  }

  /** The newest version that the constraint allows, and where its package is. */
  async find(
    { hostname, namespace, name, system }: Extract<ModuleSource, { kind: "registry" }>,
    constraint: string | undefined,
  ): Promise<Release> {
    const module = `${namespace}/${name}/${system}`;
    const ask = (path: string): Promise<HttpReply> =>
      remembered(this.#replies, `${hostname}/${module}/${path}`, () =>
        this.#hosts.ask(hostname, "modules", `${module}/${path}`),
      );

    const listing = await ask("versions");
    if (listing.status === 404)
      fail("Module not found", `The registry at ${hostname} has no ${module}. Check the source.`);
    const versions = listOf(fieldsOf(listOf(jsonOf(listing).modules)[0]).versions).flatMap(
      (entry) => parseVersion(String(fieldsOf(entry).version), "module") ?? [],
    );
    const version = formatVersion(choose(versions, constraint));

    const reply = await ask(`${version}/download`);
    expectOk(reply);
    const header = reply.headers["x-terraform-get"];
    const body = reply.body.toString().trimStart().startsWith("{") ? jsonOf(reply) : {};
    if (typeof body.use_registry_credentials === "boolean") {
      const authorization = body.use_registry_credentials ? await this.#hosts.authorization(hostname) : undefined;
      return { version, location: webUrl(body.location, reply.url).href, direct: { authorization } };
    }
    const location = body.location || header;
    if (typeof location !== "string") fail("Invalid answer", `${hostname} gave no location for ${module} ${version}.`);
    return { version, location: referredTo(location, reply.url) };
  }
}

function choose(versions: Version[], constraint: string | undefined): Version {
  const constraints = constraint ? parseConstraints(constraint, "module") : [];
  if (!constraints)
    failAs("invalid-input", "Invalid version constraint", `"${constraint}" is not of the form ">= 1.2, < 2.0".`);
  const [newest] = versions.sort((a, b) => compareVersions(b, a));
  if (!newest) fail("Module has no releases", "The registry lists none.");
  const exact = constraints.some(({ operator }) => operator === "=");
  const detail = constraint
    ? `No version meets "${constraint}".`
    : "There are only prereleases, which must be named exactly.";
  return (
    versions.find((version) => (exact || !version.prerelease) && satisfies(version, constraints, "module")) ??
    fail("No matching module version", `${detail} The newest is ${formatVersion(newest)}.`)
  );
}
