import { parseProviderSource, type ProviderSource } from "@yuba/addresses";
import { error, type Diagnostic, type Result } from "@yuba/diagnostics";
import type { ProviderFactory } from "@yuba/providers";
import { Channel } from "./channel.js";
import type { CallWrapper } from "./call-wrapper.js";
import { Client } from "./client.js";
import type { Connection, Link } from "./connection.js";
import { PluginProvider } from "./plugin-provider.js";
import { SchemaSource } from "./schema/source.js";

/** A provider that someone else started, such as under a debugger. */
export interface ReattachOptions {
  readonly name: string;
  readonly protocol: 5 | 6;
  readonly network: "unix" | "tcp";
  readonly address: string;
  readonly onCall?: CallWrapper;
}

/** Its providers connect with no TLS, as such a process expects, and leave it running when they close. */
export function reattachedFactory({ name, onCall, ...endpoint }: ReattachOptions): ProviderFactory {
  const schemas = new SchemaSource(undefined);
  return () => {
    let link: Link | undefined;
    const connection: Connection = {
      link: async () => (link ??= { channel: new Channel(endpoint), protocol: endpoint.protocol }),
      get linked() {
        return link !== undefined;
      },
      exitReport: async () => undefined,
      close: async () => link?.channel.close(),
    };
    return new PluginProvider(new Client(name, connection, schemas, onCall));
  };
}

/** Go, which writes and reads this JSON elsewhere, ignores the case of keys. */
function member(object: unknown, name: string): unknown {
  return Object.entries(object ?? {}).find(([key]) => key.toLowerCase() === name)?.[1];
}

const invalid = (detail: string): Diagnostic => error("Invalid TF_REATTACH_PROVIDERS", detail);

function readEntry(written: string, entry: unknown): ReattachOptions | Diagnostic {
  const name = parseProviderSource(written).value;
  if (!name) return invalid(`${JSON.stringify(written)} is not a provider's source.`);
  // The older SDK, which speaks only 5, gives no version.
  const protocol = member(entry, "protocolversion") || 5;
  if (protocol !== 5 && protocol !== 6) return invalid(`The ProtocolVersion of ${written} must be 5 or 6.`);
  const [network, address] = ["network", "string"].map((key) => member(member(entry, "addr"), key));
  if ((network === "unix" || network === "tcp") && typeof address === "string")
    return { name, protocol, network, address };
  return invalid(`The Addr of ${written} needs a Network, "unix" or "tcp", and a String with the address.`);
}

/** Reads the value of `TF_REATTACH_PROVIDERS`. */
export function parseReattachedProviders(
  json: string | undefined,
): Result<ReadonlyMap<ProviderSource, ReattachOptions>> {
  const value = new Map<ProviderSource, ReattachOptions>();
  let document: unknown;
  try {
    document = JSON.parse(json || "{}");
  } catch {
    // Reported below.
  }
  if (typeof document !== "object" || Array.isArray(document)) {
    return { value, diagnostics: [invalid("It must be the JSON object that the provider printed when it started.")] };
  }
  const diagnostics: Diagnostic[] = [];
  for (const [written, entry] of Object.entries(document ?? {})) {
    const options = readEntry(written, entry);
    if ("severity" in options) diagnostics.push(options);
    else value.set(options.name, options);
  }
  return { value, diagnostics };
}
