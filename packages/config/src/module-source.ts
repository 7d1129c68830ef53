import { posix } from "node:path";
import { DEFAULT_REGISTRY } from "@yuba/addresses";
import { error, type Result, type SourceRange } from "@yuba/diagnostics";
import { cleanPath } from "./files.js";

/** `subdirectory` is the module's folder inside its package, and is empty for the package's root. */
export type ModuleSource =
  | { readonly kind: "local"; readonly path: string }
  | {
      readonly kind: "registry";
      readonly hostname: string;
      readonly namespace: string;
      readonly name: string;
      readonly system: string;
      readonly subdirectory: string;
    }
  /** `address` is a URL, perhaps after a method such as `git::`. Shorthands are written out. */
  | { readonly kind: "remote"; readonly address: string; readonly subdirectory: string };

/** Reads a module call's `source` as a local path, a registry address or a remote package. */
export function parseModuleSource(text: string, range?: SourceRange): Result<ModuleSource | undefined> {
  const source = parseLocal(text) ?? parseRegistry(text) ?? parseRemote(text);
  if (typeof source !== "string") return { value: source, diagnostics: [] };
  return { value: undefined, diagnostics: [error("Invalid module source", source, range)] };
}

/** The normal form, as the manifest of installed modules records it. */
export function formatModuleSource(source: ModuleSource): string {
  if (source.kind === "local") return source.path;
  const suffix = source.subdirectory && `//${source.subdirectory}`;
  if (source.kind === "remote") return beforeQuery(source.address, (address) => address + suffix);
  return [source.hostname, source.namespace, source.name, source.system].join("/") + suffix;
}

function parseLocal(text: string): ModuleSource | undefined {
  if (!/^\.\.?[/\\]/.test(text)) return undefined;
  const path = cleanPath(text.replaceAll("\\", "/"));
  return { kind: "local", path: path.startsWith("../") ? path : `./${path}` };
}

const REGISTRY_NAME = /^[\da-z]([\w-]{0,62}[\da-z])?$/i;
const REGISTRY_HOST = /^[\p{L}\p{N}]+(-+[\p{L}\p{N}]+)*(\.[\p{L}\p{N}]+(-+[\p{L}\p{N}]+)*)+(:\d{1,5})?$/u;

function parseRegistry(text: string): ModuleSource | undefined {
  const [address, subdirectory] = splitSubdirectory(text);
  const [system = "", name = "", namespace = "", host = DEFAULT_REGISTRY, ...extra] = address.split("/").reverse();
  const hostname = host.normalize("NFC").toLowerCase().replace(/:443$/, "");
  const valid =
    extra.length === 0 &&
    REGISTRY_HOST.test(hostname) &&
    hostname !== "github.com" &&
    hostname !== "bitbucket.org" &&
    REGISTRY_NAME.test(namespace) &&
    REGISTRY_NAME.test(name) &&
    /^[\da-z]{1,64}$/.test(system) &&
    !leavesPackage(subdirectory);
  return valid ? { kind: "registry", hostname, namespace, name, system, subdirectory } : undefined;
}

/** Gives the source, or a sentence that says what is wrong with it. */
function parseRemote(text: string): ModuleSource | string {
  const [given, outer] = splitSubdirectory(text);
  const [, method, location = ""] = /^(?:([\da-z]+)::)?(.*)$/is.exec(given)!;
  const onDrive = /^[a-z]:[/\\]/i.test(location);
  const expanded = onDrive
    ? { url: `file:///${location.replaceAll("\\", "/")}` }
    : isUrl(location)
      ? { url: location }
      : expandShorthand(location);
  if (typeof expanded === "string") return expanded;
  const [url, inner] = splitSubdirectory(expanded.url);
  const subdirectory = inner && outer ? cleanPath(posix.join(inner, outer)) : inner || outer;
  if (leavesPackage(outer) || leavesPackage(subdirectory)) return 'The folder after "//" must lie inside the package.';
  const chosen = method ?? expanded.method;
  return { kind: "remote", address: chosen ? `${chosen}::${url}` : url, subdirectory };
}

const leavesPackage = (subdirectory: string): boolean => subdirectory === ".." || subdirectory.startsWith("../");

function isUrl(text: string): boolean {
  const [matched, authority = ""] = /^[a-z][a-z\d+.-]*:(?:\/\/([^/?#]*))?/i.exec(text) ?? [];
  const host = authority.slice(authority.lastIndexOf("@") + 1);
  return matched !== undefined && /^(\[.*\]|[^:\s]*)(:\d*)?$/.test(host);
}

function expandShorthand(text: string): { method?: string; url: string } | string {
  const [path = ""] = text.split("?");
  const query = text.slice(path.length);
  const [host = "", ...parts] = path.split("/");
  if (host === "github.com" || host === "bitbucket.org") {
    const [owner, repository, ...folders] = parts;
    if (!owner || !repository) return `Name the owner and the repository, as in "${host}/OWNER/REPOSITORY".`;
    const folder = folders.length > 0 ? `//${folders.join("/")}` : "";
    return { method: "git", url: `https://${host}/${owner}/${repository.replace(/\.git$/, "")}.git${folder}${query}` };
  }
  const [, sshHost, sshPath] = /^git@([^:]+):\/?(.+)$/.exec(path) ?? [];
  if (sshHost !== undefined) {
    const parameters = new URLSearchParams(query);
    parameters.sort();
    return { method: "git", url: `ssh://git@${sshHost}/${sshPath}${query && `?${parameters.toString()}`}` };
  }
  if (host.endsWith("googleapis.com") && parts.length > 0) {
    if (parts.length < 4) return 'Write a Cloud Storage object as "www.googleapis.com/storage/v1/BUCKET/PATH".';
    return { method: "gcs", url: `https://www.googleapis.com/storage/${parts.slice(1).join("/")}${query}` };
  }
  if (host.endsWith(".amazonaws.com") && parts.length > 0) return expandS3(host, parts.join("/") + query);
  if (text.startsWith("/")) return { url: `file://${text}` };
  if (/^[\w.-]+(\/[\w.-]+)*\/?$/.test(text)) {
    return `This is neither a registry address (NAMESPACE/NAME/SYSTEM) nor a URL. For a folder, write "./${text}".`;
  }
  return 'A source is a folder that starts with "./" or "../", a registry address (NAMESPACE/NAME/SYSTEM) or a URL.';
}

function expandS3(host: string, key: string): { method: string; url: string } | string {
  const [bucket, ...endpoint] = host.split(".");
  if (endpoint.length === 2) return { method: "s3", url: `https://${host}/${key}` };
  if (endpoint.length === 3 || (endpoint.length === 4 && endpoint[0] === "s3")) {
    return { method: "s3", url: `https://${endpoint.join(".")}/${bucket}/${key}` };
  }
  return 'Write an S3 object as "BUCKET.s3.REGION.amazonaws.com/PATH".';
}

function beforeQuery(text: string, change: (start: string) => string): string {
  const [start = ""] = text.split("?");
  return change(start) + text.slice(start.length);
}

/** A double slash that is not a URL's own parts a package from a folder in it. The query stays with the package. */
function splitSubdirectory(text: string): [address: string, subdirectory: string] {
  let subdirectory = "";
  const address = beforeQuery(text, (start) => {
    const scheme = start.indexOf("://");
    const at = start.indexOf("//", scheme < 0 ? 0 : scheme + 3);
    if (at < 0) return start;
    subdirectory = start.slice(at + 2);
    return start.slice(0, at);
  });
  return [address, subdirectory && cleanPath(subdirectory)];
}
