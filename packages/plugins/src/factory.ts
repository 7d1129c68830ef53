import { statSync } from "node:fs";
import type { ProviderFactory } from "@yuba/providers";
import type { CallWrapper } from "./call-wrapper.js";
import { Client } from "./client.js";
import { LaunchedConnection } from "./launched.js";
import { PluginProvider } from "./plugin-provider.js";
import type { Environment } from "./process/plugin-process.js";
import type { SchemaCacheOptions } from "./schema/cache.js";
import { SchemaSource } from "./schema/source.js";
import { createCertificate, type Certificate } from "./wire/certificate.js";
import { MAGIC_COOKIE } from "./wire/methods.js";

/** Which provider binary to run, and in what surroundings. */
export interface PluginOptions {
  readonly executable: string;
  /** The provider's source, such as `registry.opentofu.org/hashicorp/aws`. */
  readonly name: string;
  readonly env: Environment;
  readonly cwd: string;
  /** Leave it out for a binary that may change under the same key. */
  readonly schemaCache?: SchemaCacheOptions;
  /** Factories that are given the same object keep one schema in memory for each key of their caches. */
  readonly sharedWith?: object;
  /** Takes each line that the provider prints. Without it the provider is told not to log, which halves its work. */
  readonly log?: (line: string) => void;
  readonly onCall?: CallWrapper;
  /** Default: a minute. */
  readonly startTimeoutMs?: number;
}

function quietVariables(name: string): Environment {
  const type = name.split("/").at(-1)!.toUpperCase().replaceAll("-", "_");
  const loggers = ["SDK", "SDK_PROTO", "SDK_FRAMEWORK", "SDK_HELPER_SCHEMA", "SDK_MUX", `PROVIDER_${type}`];
  return Object.fromEntries(loggers.map((logger) => [`TF_LOG_${logger}`, "off"]));
}

const SMALL_BINARY = 100 * 2 ** 20;

/** A small Go provider holds a few megabytes, and by default spends a third of its time collecting that heap. */
function collectorVariables(executable: string): Environment {
  const size = statSync(executable, { throwIfNoEntry: false })?.size ?? Infinity;
  return size < SMALL_BINARY ? { GOGC: "400" } : {};
}

const CERTIFICATE_REUSE_MS = 3_600_000;
let shared: { readonly certificate: Certificate; readonly madeAt: number } | undefined;

/** Providers see only its public half, so those that start together can be shown the same one. */
function ownCertificate(): Certificate {
  if (!shared || Math.abs(Date.now() - shared.madeAt) > CERTIFICATE_REUSE_MS)
    shared = { certificate: createCertificate(), madeAt: Date.now() };
  return shared.certificate;
}

const sharedSchemas = new WeakMap<object, Map<string, SchemaSource>>();

function schemaSource({ schemaCache, sharedWith }: PluginOptions): SchemaSource {
  if (!schemaCache || !sharedWith) return new SchemaSource(schemaCache);
  const byKey = sharedSchemas.get(sharedWith) ?? new Map<string, SchemaSource>();
  const source = byKey.get(schemaCache.key) ?? new SchemaSource(schemaCache);
  sharedSchemas.set(sharedWith, byKey.set(schemaCache.key, source));
  return source;
}

/** Each call of the factory starts a process of the binary. All of them share one schema. */
export function pluginFactory(options: PluginOptions): ProviderFactory {
  const { name, log, onCall } = options;
  const schemas = schemaSource(options);
  return () => {
    const certificate = ownCertificate();
    const env = {
      ...collectorVariables(options.executable),
      ...options.env,
      ...(!log && quietVariables(name)),
      ...MAGIC_COOKIE,
      PLUGIN_PROTOCOL_VERSIONS: "6,5",
      PLUGIN_CLIENT_CERT: certificate.certificate,
      PLUGIN_MIN_PORT: "10000",
      PLUGIN_MAX_PORT: "25000",
    };
    const connection = new LaunchedConnection(name, { ...options, env }, certificate, log);
    return new PluginProvider(new Client(name, connection, schemas, onCall));
  };
}
