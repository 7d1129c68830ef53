export { t } from "./attribute.js";
export type { Attribute, Attributes, Computed, Config, State } from "./attribute.js";
export { defineProvider } from "./builder.js";
export type { ProviderBuilder } from "./builder.js";
export type {
  ActionDefinition,
  Context,
  DataSourceDefinition,
  EphemeralDefinition,
  FunctionDefinition,
  ListDefinition,
  MovedFrom,
  ProviderDefinition,
  ResourceDefinition,
} from "./definitions.js";
