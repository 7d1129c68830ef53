import { homedir } from "node:os";
import { join, resolve } from "node:path";

export const repository = resolve(__dirname, "../../..");

/** The folder with scenarios/ and stacks/. */
export const suite = join(repository, "tooling/conformance");

/** Holds bin/ (the programs), mirror/ (the providers) and cli.tfrc, which makes `init` use that mirror alone. */
export const peersHome = resolve(
  process.env.YUBA_PEERS ?? join(process.env.XDG_CACHE_HOME ?? join(homedir(), ".cache"), "yuba-peers"),
);

export const peer = (name: string): string => join(peersHome, "bin", name);
