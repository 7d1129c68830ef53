import { providerParts, type ProviderSource } from "@yuba/addresses";
import { formatVersion, parseVersion } from "@yuba/config";
import { remembered } from "../../concurrency.js";
import { failAs } from "../../failure.js";
import { fieldsOf, listOf } from "../../net/http.js";
import { Repository } from "../../oci/repository.js";
import { downloadOptions, type Remote } from "./remote.js";
import type { Source } from "./source.js";

const RELEASE = "application/vnd.opentofu.provider";
const PACKAGE = "application/vnd.opentofu.provider-target";

/** A repository for each provider, a tag for each version, and in its index a manifest for each platform. */
export function ociMirror(remote: Remote): Source {
  const { location } = remote.method;
  const repositories = new Map<ProviderSource, Repository>();
  const repositoryOf = (provider: ProviderSource): Repository =>
    remembered(
      repositories,
      provider,
      () => new Repository(filledIn(location, provider), remote.hosts.http, remote.options),
    );
  return {
    name: location,
    async versions(provider) {
      // A tag cannot hold a plus sign.
      const tags = (await repositoryOf(provider).tags()).map((tag) => tag.replace("_", "+"));
      return tags.filter((tag) => {
        const version = parseVersion(tag);
        return version && formatVersion(version) === tag;
      });
    },
    async offer(id) {
      const repository = repositoryOf(id.provider);
      const index = await repository.manifest(id.version.replace("+", "_"), RELEASE);
      const target = listOf(index.manifests)
        .map(fieldsOf)
        .find(({ artifactType, platform }) => {
          const { os, architecture } = fieldsOf(platform);
          return artifactType === PACKAGE && `${String(os)}_${String(architecture)}` === id.platform;
        });
      if (!target) return undefined;
      const digest = repository.archiveIn(await repository.manifest(repository.digestIn(target), PACKAGE));
      return {
        location: { kind: "download", save: (file) => repository.download(digest, file, downloadOptions(id, remote)) },
        expected: digest.startsWith("sha256:") ? [digest.replace("sha256", "zh")] : [],
        vouched: [],
        authentication: { kind: "verified-checksum" },
      };
    },
  };
}

function filledIn(template: string, provider: ProviderSource): string {
  const parts = providerParts(provider);
  return template.replace(/\$\{\s*(.*?)\s*\}/g, (_, name: string) => {
    if (name === "hostname" || name === "namespace" || name === "type") return parts[name];
    const detail = `An OCI mirror's template may use hostname, namespace and type, but not "${name}".`;
    return failAs("invalid-input", "Invalid OCI repository", detail);
  });
}
