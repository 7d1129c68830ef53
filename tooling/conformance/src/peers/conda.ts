// OpenTofu, Terraform, providers and servers, from conda-forge.
import {
  existsSync,
  linkSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { UsageError } from "../command.js";
import { peer, peersHome } from "../paths.js";
import { exclusively, onPath, runInstaller } from "./programs.js";

/** The others come on top of "base". */
export type PeerSet = "base" | "cloud" | "servers";

const providers = (...versions: string[]): string[] => versions.map((version) => `terraform-provider-${version}`);

/** The recordings were made with these versions: change one, and record again. */
const SETS: Record<PeerSet, { readonly programs: readonly string[]; readonly packages: readonly string[] }> = {
  base: {
    programs: ["tofu", "terraform"],
    packages: [
      "opentofu=1.11.5",
      "terraform=1.15.5",
      ...providers("null=3.3.0", "random=3.9.0", "local=2.9.0", "tls=4.3.0", "time=0.14.0", "external=2.4.0"),
      ...providers("http=3.6.0", "archive=2.8.0", "cloudinit=2.4.0", "postgresql=1.26.0", "restapi=3.0.0"),
    ],
  },
  cloud: {
    programs: ["terragrunt", "moto_server", "minio"],
    packages: [...providers("aws=6.46.0"), "moto=5.1.22", "flask", "flask-cors", "terragrunt=1.0.6", "minio-server"],
  },
  servers: {
    programs: ["consul", "kube-apiserver", "etcd", "vault", "hg", "oras"],
    packages: [
      "consul=1.7.3",
      "kubernetes-server=1.34.3",
      "etcd=3.4.16",
      "vault=2.0.1",
      "mercurial=7.1.2",
      "oras=1.2.3",
    ],
  },
};

const NAMESPACES: Record<string, string> = { postgresql: "cyrilgdn", restapi: "mastercard" };

/** Installs what is not there yet. */
export function installPeers(set: PeerSet = "base"): void {
  exclusively(() => {
    installSet("base");
    if (set !== "base") installSet(set);
    const config = join(peersHome, "cli.tfrc");
    const mirror = JSON.stringify(join(peersHome, "mirror"));
    writeFileSync(`${config}.new`, `provider_installation {\n  filesystem_mirror {\n    path = ${mirror}\n  }\n}\n`);
    renameSync(`${config}.new`, config);
  });
}

function installSet(name: PeerSet): void {
  const { programs, packages } = SETS[name];
  const prefix = join(peersHome, name);
  const stamp = join(prefix, ".installed");
  if (existsSync(stamp) && readFileSync(stamp, "utf8").trim() === packages.join(" ")) return;
  if (!onPath("micromamba")) {
    throw new UsageError(
      "micromamba is not on PATH. It installs OpenTofu and the providers from conda-forge. " +
        "Get it from https://mamba.readthedocs.io and run this again.",
    );
  }
  console.error(`Installing the ${name} peers into ${peersHome}`);
  rmSync(prefix, { recursive: true, force: true });
  runInstaller("micromamba", [
    "create",
    "-y",
    "-q",
    "-p",
    prefix,
    "--override-channels",
    "-c",
    "conda-forge",
    ...packages,
  ]);
  for (const program of programs) symlinkSync(join(prefix, "bin", program), vacated(peer(program)));
  mirrorProviders(join(prefix, "plugins"));
  writeFileSync(stamp, `${packages.join(" ")}\n`);
}

/** conda-forge does not keep each provider under its registry's namespace, so the mirror puts it there. */
function mirrorProviders(plugins: string): void {
  if (!existsSync(plugins)) return;
  for (const path of readdirSync(plugins, { recursive: true, encoding: "utf8" })) {
    const [, , type = "", version = "", platform = "", file = ""] = path.split("/");
    if (!file.startsWith("terraform-provider-")) continue;
    for (const host of ["registry.opentofu.org", "registry.terraform.io"]) {
      const target = join(peersHome, "mirror", host, NAMESPACES[type] ?? "hashicorp", type, version, platform, file);
      linkSync(join(plugins, path), vacated(target));
    }
  }
}

/** Makes room for a link at this path. */
function vacated(path: string): string {
  mkdirSync(dirname(path), { recursive: true });
  rmSync(path, { force: true });
  return path;
}
