import { join } from "node:path";
import { diagnosticsOf, SourceFile, warning, type Diagnostic, type Result } from "@yuba/diagnostics";
import { resolvePath } from "@yuba/paths";
import { isDirectory, namesIn, readText, statOf } from "../disk.js";
import { normalHostname } from "../hostname.js";
import type { Place } from "../options.js";
import { readInstallation } from "./installation.js";
import type { CliConfig } from "./model.js";
import { readOciDefaults, readOciLogins } from "./oci.js";
import { configDirectory, namedConfigFile, usualConfigFile } from "./paths.js";
import { blockOf, countOf, parseSettings, plainOf, refuse, stringOf, stringsOf, type Item } from "./syntax.js";

const DEFAULTS: CliConfig = {
  devOverrides: new Map(),
  pluginCacheMayBreakLockFile: false,
  credentials: new Map(),
  hosts: new Map(),
  registryRetries: 1,
  downloadRetries: 2,
  timeoutSeconds: 10,
};

/** Settings of other tools and versions, which change nothing that Yuba does. */
const HARMLESS = /^(disable_checkpoint(_signature)?|providers|provisioners)$/;

/** Reads the user's CLI configuration files, then the environment. Having none is fine. */
export async function loadCliConfig(place: Place): Promise<Result<CliConfig>> {
  const diagnostics: Diagnostic[] = [];
  let config = DEFAULTS;
  const guarded = (work: () => void): void => {
    try {
      work();
    } catch (thrown) {
      diagnostics.push(...diagnosticsOf(thrown));
    }
  };
  const read = (path: string): void => {
    for (const item of parseSettings(new SourceFile(path, readText(path) ?? ""))) {
      guarded(() => (config = { ...config, ...readItem(item, config, place, diagnostics) }));
    }
  };
  guarded(() => configFiles(place, diagnostics).forEach((path) => guarded(() => read(path))));
  config = { ...config, ...fromEnvironment(place) };
  guarded(() => {
    if (config.pluginCache === undefined || isDirectory(config.pluginCache)) return;
    const detail = `${config.pluginCache} is not a folder, so no provider is cached. Create it to use the cache.`;
    diagnostics.push(warning("Plugin cache not found", detail));
    config = { ...config, pluginCache: undefined };
  });
  return { value: config, diagnostics };
}

function configFiles(place: Place, diagnostics: Diagnostic[]): string[] {
  const named = namedConfigFile(place);
  if (named) {
    const detail = `The environment names ${named}, which does not exist.`;
    if (!statOf(named)) diagnostics.push(warning("CLI configuration file not found", detail));
    return [named];
  }
  const [main, folder] = [usualConfigFile(place), configDirectory(place)];
  const others = folder ? namesIn(folder).map((name) => join(folder, name)) : [];
  return [...(main ? [main] : []), ...others.filter((path) => /\.tfrc(\.json)?$/.test(path))];
}

function readItem(item: Item, config: CliConfig, place: Place, diagnostics: Diagnostic[]): Partial<CliConfig> {
  const find = (block: Item, key: string): Item | undefined => blockOf(block).findLast((inner) => inner.key === key);
  switch (item.key) {
    case "provider_installation":
      if (config.installation) refuse("There can be only one provider_installation block.", item.range);
      return readInstallation(item, place.directory);
    case "plugin_cache_dir": {
      const path = stringOf(item).replace(/\$\{?(\w+)\}?/g, (_, name: string) => place.env[name] ?? "");
      return { pluginCache: config.pluginCache ?? (path ? resolvePath(place.directory, path) : undefined) };
    }
    case "plugin_cache_may_break_dependency_lock_file":
      return {
        pluginCacheMayBreakLockFile: config.pluginCacheMayBreakLockFile || String(plainOf(item.value)) === "true",
      };
    case "credentials": {
      const credentials = new Map(config.credentials);
      for (const host of blockOf(item)) {
        const token = find(host, "token");
        if (token) credentials.set(hostOf(host), { token: stringOf(token), file: item.range.file.name });
      }
      return { credentials };
    }
    case "credentials_helper": {
      const [helper, another] = blockOf(item);
      if (!helper || another || config.credentialsHelper) refuse("Name exactly one credentials_helper.", item.range);
      return { credentialsHelper: { name: helper.key, args: stringsOf(find(helper, "args")) } };
    }
    case "oci_credentials":
      return { oci: { ...config.oci, logins: [...(config.oci?.logins ?? []), ...readOciLogins(item)] } };
    case "oci_default_credentials":
      return { oci: { ...config.oci, ...readOciDefaults(item) } };
    case "host": {
      const hosts = new Map(config.hosts);
      for (const host of blockOf(item)) {
        const services = find(host, "services");
        hosts.set(hostOf(host), plainOf({ items: services ? blockOf(services) : [] }) as Record<string, unknown>);
      }
      return { hosts };
    }
    case "registry_protocols": {
      const [retries, timeout] = [find(item, "retry_count"), find(item, "request_timeout_seconds")];
      return {
        ...(retries && { registryRetries: countOf(retries) }),
        ...(timeout && { timeoutSeconds: countOf(timeout) }),
      };
    }
  }
  if (!HARMLESS.test(item.key)) {
    const unknown = warning("Unknown CLI setting", `"${item.key}" has no effect. Check its spelling.`, item.range);
    diagnostics.push({ ...unknown, hideSource: true });
  }
  return {};
}

function hostOf({ key, range }: Item): string {
  return normalHostname(key) ?? refuse("This must be a host name, with no scheme or path.", range);
}

function fromEnvironment({ env, directory }: Place): Partial<CliConfig> {
  const count = (setting: keyof CliConfig, text = ""): Partial<CliConfig> =>
    /^\d+$/.test(text) ? { [setting]: Number(text) } : {};
  const mayBreak = env.TF_PLUGIN_CACHE_MAY_BREAK_DEPENDENCY_LOCK_FILE;
  return {
    ...(env.TF_PLUGIN_CACHE_DIR && { pluginCache: resolvePath(directory, env.TF_PLUGIN_CACHE_DIR) }),
    ...(mayBreak && mayBreak !== "0" && { pluginCacheMayBreakLockFile: true }),
    ...count("registryRetries", env.TF_REGISTRY_DISCOVERY_RETRY),
    ...count("downloadRetries", env.TF_PROVIDER_DOWNLOAD_RETRY),
    ...count("timeoutSeconds", env.TF_REGISTRY_CLIENT_TIMEOUT),
  };
}
