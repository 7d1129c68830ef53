export { pluginFactory } from "./factory.js";
export type { PluginOptions } from "./factory.js";
export { parseReattachedProviders, reattachedFactory } from "./reattach.js";
export type { ReattachOptions } from "./reattach.js";
export type { CallWrapper } from "./call-wrapper.js";
export type { SchemaCacheOptions } from "./schema/cache.js";
export { servePlugin } from "./server/serve.js";
export type { PluginHost, ServeOptions } from "./server/serve.js";
