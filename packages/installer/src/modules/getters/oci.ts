import { failAs } from "../../failure.js";
import { DIGEST, Repository } from "../../oci/repository.js";
import { getArchive, parseUrl, type Getter } from "./getter.js";

export const getOci: Getter = async (getting) => {
  const { host, pathname, searchParams } = parseUrl(getting.url);
  const [[name, reference] = ["tag", "latest"], another] = searchParams;
  const valid = name === "digest" ? DIGEST.test(reference) : name === "tag" && /^\w[\w.-]{0,127}$/.test(reference);
  if (!valid || another)
    failAs("invalid-input", "Invalid module source", 'An OCI source takes either "?tag=NAME" or "?digest=sha256:HEX".');
  const repository = new Repository(host + pathname, getting.http, getting.options);
  const digest = repository.archiveIn(await repository.manifest(reference, "application/vnd.opentofu.modulepkg"));
  return getArchive(getting, "zip", (file) => repository.download(digest, file));
};
