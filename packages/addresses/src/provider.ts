import { error, type Result, type SourceRange } from "@yuba/diagnostics";
import { parseTraversal } from "@yuba/hcl";
import { keyOfStep } from "./parse.js";
import { formatKey, formatModulePath, inModule, type InstanceKey, type ModulePath } from "./resource.js";

/** `hostname/namespace/type` in lower case, so that equal sources are equal strings. */
export type ProviderSource = string;

/** The host of a source that names none. */
export const DEFAULT_REGISTRY = "registry.opentofu.org";
/** The provider of `terraform_data` and `terraform_remote_state`, which is never installed. */
export const BUILTIN_PROVIDER: ProviderSource = "terraform.io/builtin/terraform";

/** One instance of one `provider` block, which may be an implied empty block in the root module. */
export interface ProviderAddress {
  readonly module: ModulePath;
  readonly source: ProviderSource;
  readonly alias?: string;
  readonly key?: InstanceKey;
}

/** The three parts of a source. */
export function providerParts(source: ProviderSource): { hostname: string; namespace: string; type: string } {
  const [hostname = "", namespace = "", type = ""] = source.split("/");
  return { hostname, namespace, type };
}

/** The source without the default registry's name, for messages. */
export function shortProviderSource(source: ProviderSource): string {
  return source.startsWith(`${DEFAULT_REGISTRY}/`) ? source.slice(DEFAULT_REGISTRY.length + 1) : source;
}

/** The provider that a local name stands for when `required_providers` does not say. */
export function impliedProvider(localName: string): ProviderSource {
  return localName === "terraform" ? BUILTIN_PROVIDER : `${DEFAULT_REGISTRY}/hashicorp/${localName.toLowerCase()}`;
}

const NAME_PART = /^[\p{L}\p{N}]+(-[\p{L}\p{N}]+)*$/u;
const HOSTNAME =
  /^[\p{L}\p{N}]([\p{L}\p{N}-]*[\p{L}\p{N}])?(\.[\p{L}\p{N}]([\p{L}\p{N}-]*[\p{L}\p{N}])?)*(:\d{1,5})?$/u;

/** Reads `[hostname/][namespace/]type`. The namespace `-` marks a provider from a state older than sources. */
export function parseProviderSource(text: string, range?: SourceRange): Result<ProviderSource | undefined> {
  const refuse = (detail: string): Result<undefined> => ({
    value: undefined,
    diagnostics: [error("Invalid provider source", `${JSON.stringify(text)} ${detail}`, range)],
  });
  const parts = text.normalize("NFC").toLowerCase().split("/");
  if (parts.length > 3 || parts.includes("")) return refuse('is not of the form "[hostname/]namespace/type".');
  const [type = "", namespace = "hashicorp", hostname = DEFAULT_REGISTRY] = parts.reverse();
  if (!HOSTNAME.test(hostname)) return refuse("does not start with a valid host name.");
  if (!NAME_PART.test(type) || !(NAME_PART.test(namespace) || (namespace === "-" && hostname === DEFAULT_REGISTRY))) {
    return refuse("may hold only letters, digits and single inner dashes in its namespace and type.");
  }
  if (/^(terraform|opentofu)-/.test(type)) {
    const bare = type.replace(/^(terraform|opentofu)-(provider-)?/, "");
    return refuse(`has a type with a reserved prefix. Did you mean "${namespace}/${bare}"?`);
  }
  return { value: `${hostname.replace(/:443$/, "")}/${namespace}/${type}`, diagnostics: [] };
}

/** `module.a.provider["registry.opentofu.org/hashicorp/aws"].east["key"]`, as a state writes it. */
export function formatProvider({ module, source, alias, key }: ProviderAddress): string {
  return inModule(formatModulePath(module), `provider["${source}"]${alias ? `.${alias}` : ""}${formatKey(key)}`);
}

/** Reads back what `formatProvider` wrote; nothing for any other text. */
export function parseProviderAddress(text: string): ProviderAddress | undefined {
  const traversal = parseTraversal(text, "<provider address>").value;
  if (!traversal) return undefined;
  const steps = [{ kind: "attribute", name: traversal.root, range: traversal.rootRange } as const, ...traversal.steps];
  const nameAt = (at: number): string | undefined => (steps[at]?.kind === "attribute" ? steps[at].name : undefined);
  const module: string[] = [];
  let at = 0;
  for (; nameAt(at) === "module" && nameAt(at + 1) !== undefined; at += 2) module.push(nameAt(at + 1)!);
  const written = keyOfStep(steps[at + 1]);
  const source = nameAt(at) === "provider" && typeof written === "string" && parseProviderSource(written).value;
  if (!source) return undefined;
  const [alias, key] = [nameAt(at + 2), keyOfStep(steps[at + 3])];
  const length = at + 2 + (alias === undefined ? 0 : key === undefined ? 1 : 2);
  if (steps.length !== length) return undefined;
  return { module, source, ...(alias !== undefined && { alias }), ...(key !== undefined && { key }) };
}
