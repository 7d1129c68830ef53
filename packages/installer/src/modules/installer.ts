import { join, posix, relative, resolve, sep } from "node:path";
import { formatModuleSource, parseModuleSource } from "@yuba/config";
import type { ModuleRequest, ModuleResolver, ModuleSource } from "@yuba/config";
import { diagnosticsOf } from "@yuba/diagnostics";
import { followLinks } from "@yuba/paths";
import { isDirectory, isWithin, remove } from "../disk.js";
import { explain, fail, failAs } from "../failure.js";
import type { InstallOptions } from "../options.js";
import type { Fetcher } from "./fetcher.js";
import { resolved } from "./installed.js";
import { readManifest, sameSource, versionFits, writeManifest, type Manifest, type ModuleRecord } from "./manifest.js";

/** What `moduleInstaller` takes. */
export interface ModuleInstallOptions extends InstallOptions {
  /** Fetch every module again, at its newest allowed version. */
  readonly upgrade?: boolean;
}

/** One run of installing modules. */
export interface ModuleInstaller {
  /** Installs each call as `loadConfiguration` asks for it. */
  readonly resolver: ModuleResolver;
  /** Records what is installed. Call it after errors too. */
  finish(): Promise<void>;
}

/** Installs the modules that a configuration calls, while it is being loaded. */
export function moduleInstaller(options: ModuleInstallOptions): ModuleInstaller {
  const { directory, dataDirectory, upgrade, signal, onEvent } = options;
  let manifest: Manifest | undefined;
  let fetcher: Promise<Fetcher> | undefined;
  /** Calls installed afresh. What is recorded below them belongs to their former contents. */
  const replaced = new Set<string>();
  const visited = new Set<string>();

  const isStale = (key: string): boolean =>
    key.split(".").some((_, length, names) => replaced.has(names.slice(0, length).join(".")));

  async function install(request: ModuleRequest, source: ModuleSource, records: Manifest): Promise<ModuleRecord> {
    const { path, call, parentDirectory } = request;
    const key = path.join(".");
    if (/^\.|[/\\]|^(modules\.json)?$/.test(key))
      failAs("invalid-input", "Invalid module name", "This name cannot be a folder's.");
    const known = records.get(key);
    const usable = visited.has(key) || (!upgrade && !isStale(key));
    visited.add(key);
    if (
      known &&
      usable &&
      sameSource(known.Source, call.source) &&
      versionFits(known.Version, call.versionConstraint)
    ) {
      if (isDirectory(resolve(directory, known.Dir))) return known;
    }
    replaced.add(key);
    records.delete(key);
    const target = join(dataDirectory, "modules", key);
    let found: { directory: string; version?: string };
    if (source.kind === "local") {
      if (known) await remove(target);
      found = { directory: followLinks(directory, posix.join(parentDirectory, source.path)) };
      if (!isDirectory(resolve(directory, found.directory))) {
        fail("Module folder not found", `There is no folder ${JSON.stringify(found.directory)}.`);
      }
    } else {
      fetcher ??= import("./fetcher.js").then(({ Fetcher }) => new Fetcher(options));
      found = await (await fetcher).fetch({ key, source, constraint: call.versionConstraint, target });
      const shortest = isWithin(directory, found.directory) ? relative(directory, found.directory) : found.directory;
      found.directory = shortest.replaceAll(sep, "/");
    }
    const record = { Key: key, Source: formatModuleSource(source), Version: found.version, Dir: found.directory };
    records.set(key, record);
    onEvent?.({ kind: "module-found", key, ...found });
    return record;
  }

  return {
    resolver: {
      async resolve(request) {
        const { call, path } = request;
        const { value: source, diagnostics } = parseModuleSource(call.source, call.sourceRange);
        if (!source) return { value: undefined, diagnostics };
        try {
          manifest ??= readManifest(options);
          return { value: resolved(await install(request, source, manifest)), diagnostics };
        } catch (thrown) {
          const about = `Module "${path.join(".")}"`;
          return {
            value: undefined,
            diagnostics: manifest ? explain(thrown, about, call.range, signal) : diagnosticsOf(thrown),
          };
        }
      },
    },
    async finish() {
      if (!manifest) return;
      await writeManifest(options, new Map([...manifest].filter(([key]) => visited.has(key) || !isStale(key))));
    },
  };
}
