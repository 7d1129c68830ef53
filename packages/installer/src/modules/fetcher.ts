import { cp } from "node:fs/promises";
import { basename, dirname, join, posix } from "node:path";
import { formatModuleSource, parseModuleSource, type ModuleSource } from "@yuba/config";
import { Limiter } from "@yuba/dag";
import { PHRASES } from "@yuba/diagnostics";
import { formatByContent, unpack } from "../archives/unpack.js";
import { CONCURRENT_DOWNLOADS } from "../concurrency.js";
import { isDirectory, moveIntoPlace, namesIn, withStaging } from "../disk.js";
import { fail, failAs, failedRequestAs, withoutSecrets } from "../failure.js";
import { Hosts } from "../net/hosts.js";
import type { RequestOptions } from "../net/http.js";
import type { InstallOptions } from "../options.js";
import { getFile } from "./getters/file.js";
import { getGcs } from "./getters/gcs.js";
import type { Getter } from "./getters/getter.js";
import { getGit } from "./getters/git.js";
import { getMercurial } from "./getters/hg.js";
import { getHttp } from "./getters/http.js";
import { getOci } from "./getters/oci.js";
import { getS3 } from "./getters/s3.js";
import { ModuleRegistry } from "./registry.js";

export interface Fetch {
  readonly key: string;
  readonly source: Exclude<ModuleSource, { kind: "local" }>;
  readonly constraint?: string;
  /** Where the whole package goes. It changes only once the new one is complete. */
  readonly target: string;
}

interface Fetched {
  readonly target: string;
  /** The folder that a referring server named within the package. */
  readonly inner: string;
}

const asFailedDownload = failedRequestAs(PHRASES.moduleDownloadFailed);

const GETTERS = new Map<string, Getter>(
  Object.entries({
    git: getGit,
    hg: getMercurial,
    http: getHttp,
    https: getHttp,
    s3: getS3,
    gcs: getGcs,
    oci: getOci,
    file: getFile,
  }),
);
const MOST_REFERRALS = 10;

/** Fetches module packages, each address once. */
export class Fetcher {
  readonly #options: InstallOptions;
  readonly #hosts: Hosts;
  readonly #registry: ModuleRegistry;
  readonly #downloads = new Limiter(CONCURRENT_DOWNLOADS);
  readonly #fetched = new Map<string, Promise<Fetched>>();

  constructor(options: InstallOptions) {
    this.#options = options;
    this.#hosts = new Hosts(options);
    this.#registry = new ModuleRegistry(this.#hosts);
  }

  /** Gives the module's absolute folder within the package. */
  async fetch({ key, source, constraint, target }: Fetch): Promise<{ directory: string; version?: string }> {
    const release = source.kind === "registry" ? await this.#registry.find(source, constraint) : undefined;
    const whole = { ...source, subdirectory: "" };
    const { address, subdirectory } = release?.direct
      ? { address: release.location, subdirectory: "" }
      : remoteSource(release?.location ?? formatModuleSource(whole));
    const version = release && { version: release.version };
    this.#options.onEvent?.({
      kind: "module-downloading",
      key,
      source: withoutSecrets(formatModuleSource(whole)),
      ...version,
    });

    const earlier = this.#fetched.get(address);
    const download = (): Promise<Fetched> =>
      release?.direct ? this.#downloadArchive(address, release.direct, target) : this.#download(address, target);
    const fetching = earlier ? this.#copy(earlier, target) : this.#downloads.run(download).catch(asFailedDownload);
    if (!earlier) this.#fetched.set(address, fetching);
    const { inner } = await fetching;
    return { directory: findFolder(target, posix.join(inner, subdirectory, source.subdirectory)), ...version };
  }

  async #copy(earlier: Promise<Fetched>, target: string): Promise<Fetched> {
    const first = await earlier;
    await withStaging(dirname(target), async (staging) => {
      const filter = (path: string): boolean => basename(path) !== ".git";
      await cp(first.target, join(staging, "package"), { recursive: true, verbatimSymlinks: true, filter });
      await moveIntoPlace(join(staging, "package"), target);
    });
    return { target, inner: first.inner };
  }

  #downloadArchive(address: string, options: RequestOptions, target: string): Promise<Fetched> {
    return withStaging(dirname(target), async (staging) => {
      const [file, into] = [join(staging, "archive"), join(staging, "package")];
      await this.#hosts.http.download(new URL(address), file, options);
      await unpack(file, await formatByContent(file), into, this.#options);
      await moveIntoPlace(into, target);
      return { target, inner: "" };
    });
  }

  #download(first: string, target: string): Promise<Fetched> {
    return withStaging(dirname(target), async (staging) => {
      const into = join(staging, "package");
      let [address, inner] = [first, ""];
      for (let referrals = 0; referrals <= MOST_REFERRALS; referrals++) {
        this.#options.signal?.throwIfAborted();
        const [, forced, url = ""] = /^(?:([\da-z]+)::)?(.*)$/is.exec(address)!;
        const method = (forced ?? url.split(":")[0]!).toLowerCase();
        const getter = GETTERS.get(method) ?? unsupported(method);
        const referral = await getter({ url, into, staging, options: this.#options, http: this.#hosts.http });
        if (referral === undefined) {
          await moveIntoPlace(into, target);
          return { target, inner };
        }
        const next = remoteSource(referral);
        [address, inner] = [next.address, posix.join(next.subdirectory, inner)];
      }
      return fail("Too many redirects", `The source refers to another more than ${MOST_REFERRALS} times.`);
    });
  }
}

function unsupported(method: string): never {
  const detail = `Yuba cannot fetch "${method}" sources. Use a registry, git, hg, HTTP, s3, gcs, oci or a local folder.`;
  return failAs("unsupported", "Unsupported module source", detail);
}

function remoteSource(text: string): Extract<ModuleSource, { kind: "remote" }> {
  const source = parseModuleSource(text).value;
  if (source?.kind === "remote") return source;
  return fail(
    "Invalid module location",
    `The server gave "${withoutSecrets(text)}", which is not a package's address.`,
  );
}

/** A `*` stands for the one folder that fits, as archives often wrap everything in a folder named for a commit. */
function findFolder(root: string, subdirectory: string): string {
  let folders = [root];
  for (const part of subdirectory.split("/")) {
    if (part === "" || part === ".") continue;
    const literals = part.split("*").map((text) => text.replace(/[^\w]/g, "\\$&"));
    const pattern = new RegExp(`^${literals.join(".*")}$`);
    const within = (folder: string): string[] =>
      namesIn(folder).flatMap((name) => (name !== ".git" && pattern.test(name) ? [join(folder, name)] : []));
    folders = folders.flatMap(within).filter(isDirectory);
  }
  if (folders.length === 1) return folders[0]!;
  const count = folders.length === 0 ? "no folder" : "more than one folder like";
  return fail("Folder not found in the package", `The package has ${count} ${JSON.stringify(subdirectory)}.`);
}
