export { pluginFactory } from "./factory.js";
export type { PluginOptions } from "./factory.js";
export { parseReattachedProviders, reattachedFactory } from "./reattach.js";
export type { ReattachOptions } from "./reattach.js";
export type { CallWrapper } from "./client.js";
export type { SchemaCacheOptions } from "./schema/cache.js";
export { wire } from "./wire/index.js";
export type { Method as WireMethod, Request as WireRequest, Response as WireResponse } from "./wire/methods.js";
