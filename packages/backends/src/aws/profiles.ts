import { existsSync, readFileSync } from "node:fs";
import type { Settings } from "../settings.js";

/** Keys are in lower case. One that is indented under another is written `outer.inner`. */
export type Section = ReadonlyMap<string, string>;

type Sections = Map<string, Map<string, string>>;

/** The shared files, read as OpenTofu does. The SDK minds a key's case, keeps quotes and takes one file of each kind. */
export class Profiles {
  /** The profile that was asked for, if any was. */
  readonly named: string | undefined;
  readonly #paths: { readonly config: readonly string[]; readonly credentials: readonly string[] };
  readonly #files: ReadonlyMap<string, Sections>;

  constructor(settings: Settings) {
    const paths = (argument: string, otherwise: string): string[] =>
      (settings.list(argument).length > 0 ? settings.list(argument) : [otherwise]).map((path) => settings.path(path));
    this.named = settings.text("profile", "AWS_PROFILE", "AWS_DEFAULT_PROFILE");
    this.#paths = {
      config: paths(
        "shared_config_files",
        settings.variable("AWS_SHARED_CONFIG_FILE", "AWS_CONFIG_FILE") ?? "~/.aws/config",
      ),
      credentials: paths(
        "shared_credentials_files",
        settings.text("shared_credentials_file", "AWS_SHARED_CREDENTIALS_FILE") ?? "~/.aws/credentials",
      ),
    };
    this.#files = new Map(
      this.paths.map((path) => [path, parseIni(existsSync(path) ? readFileSync(path, "utf8") : "")]),
    );
  }

  get paths(): string[] {
    return [...this.#paths.config, ...this.#paths.credentials];
  }

  get selected(): Section | undefined {
    return this.profile(this.named ?? "default");
  }

  /** A later file wins, key by key, and the credentials files win over the others. */
  profile(name: string): Section | undefined {
    const parts = [
      ...this.#sections("config", name === "default" ? [name, `profile ${name}`] : [`profile ${name}`]),
      ...this.#sections("credentials", [name]),
    ];
    return parts.length > 0 ? new Map(parts.flatMap((part) => [...part])) : undefined;
  }

  /** The selected profile's endpoint for one service, or else for all. */
  endpoint(service: string): string | undefined {
    const { selected } = this;
    const services = this.#sections("config", [`services ${selected?.get("services")}`]);
    return (
      services.map((part) => part.get(`${service}.endpoint_url`)).findLast(Boolean) ?? selected?.get("endpoint_url")
    );
  }

  /** For the SDK, where it must read a profile itself. */
  filesOf(name: string): { configFilepath?: string; filepath?: string } {
    const holding = (paths: readonly string[]): string | undefined =>
      paths.findLast((path) => [name, `profile ${name}`].some((title) => this.#files.get(path)?.has(title))) ??
      paths[0];
    return { configFilepath: holding(this.#paths.config), filepath: holding(this.#paths.credentials) };
  }

  #sections(kind: "config" | "credentials", titles: readonly string[]): Section[] {
    return this.#paths[kind].flatMap((path) => titles.flatMap((title) => this.#files.get(path)?.get(title) ?? []));
  }
}

export function endpointOf(service: string, settings: Settings, profiles: Profiles): string | undefined {
  const name = service.toUpperCase();
  const older = service === "s3" ? "endpoint" : `${service}_endpoint`;
  const ignoring = /^true$/i.test(
    settings.variable("AWS_IGNORE_CONFIGURED_ENDPOINT_URLS") ??
      profiles.selected?.get("ignore_configured_endpoint_urls") ??
      "",
  );
  const endpoint =
    settings.nested("endpoints").text(service) ??
    settings.text(older, `AWS_ENDPOINT_URL_${name}`, `AWS_${name}_ENDPOINT`) ??
    (ignoring ? undefined : (settings.variable("AWS_ENDPOINT_URL") ?? profiles.endpoint(service)));
  const url = endpoint && (endpoint.includes("://") ? endpoint : `https://${endpoint}`);
  if (url && !URL.canParse(url)) throw new Error(`The endpoint for ${service} is not a URL`);
  return url;
}

const unquoted = (text: string): string => text.replace(/^"([^"]*)"$|^'([^']*)'$/, "$1$2");

function parseIni(text: string): Sections {
  const sections: Sections = new Map();
  let section: Map<string, string> | undefined;
  let outer: string | undefined;
  for (const line of text.split("\n")) {
    const [, kind, name] = /^\s*\[\s*(?:([\w-]+)\s+)?(.*?)\s*\]/.exec(line) ?? [];
    if (name !== undefined) {
      const title = kind ? `${kind} ${unquoted(name)}` : unquoted(name);
      sections.set(title, (section = sections.get(title) ?? new Map()));
      outer = undefined;
    }
    const [, indent, given, rest = ""] = /^(\s*)([\w.-]+)\s*[=:](.*)/.exec(line) ?? [];
    if (!given) continue;
    const [key, value] = [given.toLowerCase(), unquoted(rest.replace(/\s[#;].*/, "").trim())];
    if (indent && outer) section?.set(`${outer}.${key}`, value);
    else if (value) section?.set(key, value);
    if (!indent || !outer) outer = value ? undefined : key;
  }
  return sections;
}
