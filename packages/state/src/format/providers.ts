import { BUILTIN_PROVIDER, DEFAULT_REGISTRY, parseProviderAddress, type ProviderAddress } from "@yuba/addresses";
import { FormatError } from "./json.js";

const LEGACY = /^((?:module\.[\p{L}\p{N}_-]+\.)*)provider\.([\p{L}\p{N}_-]+)(?:\.([\p{L}\p{N}_-]+))?$/u;

/** Reads today's form, or `module.a.provider.aws.east` from the time before providers had sources. */
export function readProvider(text: string): ProviderAddress {
  const legacy = LEGACY.exec(text.trim().replace(/\s*\.\s*/g, "."));
  const address = legacy ? legacyAddress(legacy) : parseProviderAddress(text);
  if (!address) throw new FormatError(`${JSON.stringify(text)} is not a provider's address`);
  return address;
}

function legacyAddress([, prefix = "", name, alias]: RegExpExecArray): ProviderAddress {
  return {
    module: prefix.split(".").filter((_, i) => i % 2 === 1),
    source: name === "terraform" ? BUILTIN_PROVIDER : `${DEFAULT_REGISTRY}/-/${name}`,
    ...(alias !== undefined && { alias }),
  };
}
