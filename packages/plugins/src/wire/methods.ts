// The calls of plugin protocols 5 and 6, declared from their field numbers. The two differ only in names here.
import type { Data } from "./protobuf.js";
import { FUNCTION_ENTRY, IDENTITY_SCHEMA_ENTRY } from "./schema-messages.js";

export type Protocol = 5 | 6;

/** A plugin that does not find this in its environment takes itself to be run by hand. */
export const MAGIC_COOKIE = {
  TF_PLUGIN_MAGIC_COOKIE: "d602bf8f470bc67ca7faa0386276bbdd4330efaf76d1a219cb4d6991ca9872b2",
} as const;

export const VALUE = { msgpack: [1, "bytes"], json: [2, "bytes"] } as const;
const STEP = { attribute: [1, "string"], key: [2, "string"], index: [3, "int"] } as const;
export const PATH = { steps: [1, STEP, "repeated"] } as const;
/** Its severity is 1 for an error and 2 for a warning. */
export const DIAGNOSTIC = {
  severity: [1, "int"],
  summary: [2, "string"],
  detail: [3, "string"],
  path: [4, PATH],
} as const;
export const RAW_STATE = {
  json: [1, "bytes"],
  flatmap: [2, { key: [1, "string"], value: [2, "string"] }, "repeated"],
} as const;
export const TIMESTAMP = { seconds: [1, "int"], nanos: [2, "int"] } as const;
export const DEFERRED = { reason: [1, "int"] } as const;
const CAPABILITIES = { deferral: [1, "bool"], writeOnly: [2, "bool"] } as const;
export const IDENTITY = { value: [1, VALUE] } as const;
const TYPE = [1, "string"] as const;

const diagnostics = (number: number) => [number, DIAGNOSTIC, "repeated"] as const;
const ANSWER = { diagnostics: diagnostics(1) } as const;
const TYPED_CONFIG = { type: TYPE, config: [2, VALUE] } as const;
const LEASE = { type: TYPE, private: [2, "bytes"] } as const;
const CHANGE = {
  type: TYPE,
  prior: [2, VALUE],
  next: [3, VALUE],
  config: [4, VALUE],
  private: [5, "bytes"],
  meta: [6, VALUE],
} as const;

/**
 * By their names in protocol 6. One that `streams` answers any number of times. The answer to `GetProviderSchema` is
 * kept as bytes, so it is not declared here.
 */
export const METHODS = {
  GetProviderSchema: { request: {}, response: {} },
  GetResourceIdentitySchemas: {
    request: {},
    response: { schemas: [1, IDENTITY_SCHEMA_ENTRY, "repeated"], diagnostics: diagnostics(2) },
  },
  GetFunctions: { request: {}, response: { functions: [1, FUNCTION_ENTRY, "repeated"], diagnostics: diagnostics(2) } },
  ValidateProviderConfig: { request: { config: [1, VALUE] }, response: { diagnostics: diagnostics(2) } },
  ValidateResourceConfig: { request: { ...TYPED_CONFIG, capabilities: [3, CAPABILITIES] }, response: ANSWER },
  ValidateDataResourceConfig: { request: TYPED_CONFIG, response: ANSWER },
  ValidateEphemeralResourceConfig: { request: TYPED_CONFIG, response: ANSWER },
  ValidateActionConfig: { request: TYPED_CONFIG, response: ANSWER },
  ValidateListResourceConfig: {
    request: { ...TYPED_CONFIG, includeValues: [3, VALUE], limit: [4, VALUE] },
    response: ANSWER,
  },
  ConfigureProvider: {
    request: { languageVersion: [1, "string"], config: [2, VALUE], capabilities: [3, CAPABILITIES] },
    response: ANSWER,
  },
  UpgradeResourceState: {
    request: { type: TYPE, version: [2, "int"], stored: [3, RAW_STATE] },
    response: { value: [1, VALUE], diagnostics: diagnostics(2) },
  },
  UpgradeResourceIdentity: {
    request: { type: TYPE, version: [2, "int"], stored: [3, RAW_STATE] },
    response: { identity: [1, IDENTITY], diagnostics: diagnostics(2) },
  },
  MoveResourceState: {
    request: {
      fromProvider: [1, "string"],
      fromType: [2, "string"],
      version: [3, "int"],
      stored: [4, RAW_STATE],
      type: [5, "string"],
      private: [6, "bytes"],
      storedIdentity: [7, RAW_STATE],
      identityVersion: [8, "int"],
    },
    response: { value: [1, VALUE], diagnostics: diagnostics(2), private: [3, "bytes"], identity: [4, IDENTITY] },
  },
  ReadResource: {
    request: {
      type: TYPE,
      prior: [2, VALUE],
      private: [3, "bytes"],
      meta: [4, VALUE],
      capabilities: [5, CAPABILITIES],
      identity: [6, IDENTITY],
    },
    response: {
      value: [1, VALUE],
      diagnostics: diagnostics(2),
      private: [3, "bytes"],
      deferred: [4, DEFERRED],
      identity: [5, IDENTITY],
    },
  },
  PlanResourceChange: {
    request: { ...CHANGE, capabilities: [7, CAPABILITIES], identity: [8, IDENTITY] },
    response: {
      value: [1, VALUE],
      requiresReplace: [2, PATH, "repeated"],
      private: [3, "bytes"],
      diagnostics: diagnostics(4),
      legacyTypeSystem: [5, "bool"],
      deferred: [6, DEFERRED],
      identity: [7, IDENTITY],
    },
  },
  ApplyResourceChange: {
    request: { ...CHANGE, identity: [7, IDENTITY] },
    response: {
      value: [1, VALUE],
      private: [2, "bytes"],
      diagnostics: diagnostics(3),
      legacyTypeSystem: [4, "bool"],
      identity: [5, IDENTITY],
    },
  },
  ImportResourceState: {
    request: { type: TYPE, id: [2, "string"], capabilities: [3, CAPABILITIES], identity: [4, IDENTITY] },
    response: {
      objects: [1, { type: TYPE, value: [2, VALUE], private: [3, "bytes"], identity: [4, IDENTITY] }, "repeated"],
      diagnostics: diagnostics(2),
      deferred: [3, DEFERRED],
    },
  },
  ReadDataSource: {
    request: { ...TYPED_CONFIG, meta: [3, VALUE], capabilities: [4, CAPABILITIES] },
    response: { value: [1, VALUE], diagnostics: diagnostics(2), deferred: [3, DEFERRED] },
  },
  OpenEphemeralResource: {
    request: { ...TYPED_CONFIG, capabilities: [3, CAPABILITIES] },
    response: { ...ANSWER, renewAt: [2, TIMESTAMP], value: [3, VALUE], private: [4, "bytes"], deferred: [5, DEFERRED] },
  },
  RenewEphemeralResource: { request: LEASE, response: { ...ANSWER, renewAt: [2, TIMESTAMP], private: [3, "bytes"] } },
  CloseEphemeralResource: { request: LEASE, response: ANSWER },
  PlanAction: {
    request: { ...TYPED_CONFIG, capabilities: [3, CAPABILITIES] },
    response: { ...ANSWER, deferred: [2, DEFERRED] },
  },
  InvokeAction: {
    streams: true,
    request: { ...TYPED_CONFIG, capabilities: [3, CAPABILITIES] },
    response: { progress: [1, { message: [1, "string"] }], completed: [2, ANSWER] },
  },
  ListResource: {
    streams: true,
    request: { ...TYPED_CONFIG, includeValues: [3, "bool"], limit: [4, "int"] },
    response: { identity: [1, IDENTITY], displayName: [2, "string"], value: [3, VALUE], diagnostics: diagnostics(4) },
  },
  GenerateResourceConfig: {
    request: { type: TYPE, value: [2, VALUE] },
    response: { config: [1, VALUE], diagnostics: diagnostics(2) },
  },
  CallFunction: {
    request: { name: [1, "string"], arguments: [2, VALUE, "repeated"] },
    response: { value: [1, VALUE], error: [2, { text: [1, "string"], argument: [2, "int"] }] },
  },
  StopProvider: { request: {}, response: { error: [1, "string"] } },
} as const;

export type Method = keyof typeof METHODS;
export type Request<M extends Method> = Data<(typeof METHODS)[M]["request"]>;
export type Response<M extends Method> = Data<(typeof METHODS)[M]["response"]>;

const NAMES_IN_5: Partial<Record<Method, string>> = {
  GetProviderSchema: "GetSchema",
  ValidateProviderConfig: "PrepareProviderConfig",
  ValidateResourceConfig: "ValidateResourceTypeConfig",
  ValidateDataResourceConfig: "ValidateDataSourceConfig",
  ConfigureProvider: "Configure",
  StopProvider: "Stop",
};

export function methodPath(protocol: Protocol, method: Method): string {
  return `/tfplugin${protocol}.Provider/${(protocol === 5 && NAMES_IN_5[method]) || method}`;
}

/** The calls that every plugin serves, whatever its kind. */
export const SHUTDOWN_PATH = "/plugin.GRPCController/Shutdown";
export const OUTPUT_PATH = "/plugin.GRPCStdio/StreamStdio";
export const OUTPUT = { data: [2, "bytes"] } as const;
