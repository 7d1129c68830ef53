import { DEFAULT_REGISTRY, parseProviderSource, type ProviderSource } from "@yuba/addresses";
import { resolvePath } from "@yuba/paths";
import type { InstallationMethod } from "./model.js";
import { blockOf, countOf, refuse, stringOf, stringsOf, type Item } from "./syntax.js";

export function readInstallation(
  block: Item,
  directory: string,
): { installation: InstallationMethod[]; devOverrides: Map<ProviderSource, string> } {
  const installation: InstallationMethod[] = [];
  const devOverrides = new Map<ProviderSource, string>();
  for (const item of blockOf(block)) {
    if (item.key !== "dev_overrides") {
      const bodies = Array.isArray(item.value) ? (item.value as Item["value"][]) : [item.value];
      for (const value of bodies) installation.push(readMethod({ ...item, value }, directory));
      continue;
    }
    if (installation.length > 0) refuse("dev_overrides wins over every other method, so put it first.", item.range);
    for (const override of blockOf(item)) {
      const source = parseProviderSource(override.key).value;
      if (!source) refuse(`"${override.key}" is not a provider source, such as "hashicorp/aws".`, override.range);
      devOverrides.set(source, resolvePath(directory, stringOf(override)));
    }
  }
  return { installation, devOverrides };
}

function readMethod(block: Item, directory: string): InstallationMethod {
  const settings = new Map(blockOf(block).map((item) => [item.key, item]));
  const required = (name: string): string =>
    stringOf(settings.get(name) ?? refuse(`A ${block.key} block needs "${name}".`, block.range));
  const retries = settings.get("download_retry_count");
  const common = {
    include: readPatterns(settings.get("include")),
    exclude: readPatterns(settings.get("exclude")),
    ...(retries && { downloadRetries: countOf(retries) }),
  };
  const kind = block.key;
  if (kind === "direct") return { kind, location: "", ...common };
  if (kind === "filesystem_mirror") return { kind, location: resolvePath(directory, required("path")), ...common };
  if (kind === "network_mirror") {
    const trust = settings.get("trust_all_hashes");
    if (trust && typeof trust.value !== "boolean") refuse('"trust_all_hashes" must be true or false.', trust.range);
    return { kind, location: required("url"), ...common, ...(trust?.value === true && { trustAllHashes: true }) };
  }
  if (kind === "oci_mirror") {
    const location = required("repository_template");
    // Without it, two providers would be installed from one repository.
    const missing = ["hostname", "namespace", "type"].find((name, part) => {
      const values = new Set(common.include.map((pattern) => pattern.split("/")[part]));
      return (values.size !== 1 || values.has("*")) && !new RegExp(`\\$\\{\\s*${name}\\s*\\}`).test(location);
    });
    if (missing)
      refuse(`"repository_template" must use \${${missing}}, unless "include" allows only one.`, block.range);
    return { kind, location, ...common };
  }
  return refuse(
    `"${kind}" is not one of direct, filesystem_mirror, network_mirror, oci_mirror and dev_overrides.`,
    block.range,
  );
}

function readPatterns(item: Item | undefined): string[] {
  return stringsOf(item).map((text) => {
    const given = text.normalize("NFC").toLowerCase().split("/");
    const [host = "", namespace, type] = given.length === 2 ? [DEFAULT_REGISTRY, ...given] : given;
    const pattern = `${host.replace(/:443$/, "")}/${namespace}/${type}`;
    const valid =
      (given.length === 2 || given.length === 3) &&
      given.every((part) => part === "*" || !part.includes("*")) &&
      (host !== "*" || namespace === "*") &&
      (namespace !== "*" || type === "*") &&
      parseProviderSource(pattern.replaceAll("*", "any")).value;
    const detail = `"${text}" is not a pattern. Write "[HOST/]NAMESPACE/TYPE", with "*" for any of the last parts.`;
    return valid ? pattern : refuse(detail, item!.range);
  });
}
