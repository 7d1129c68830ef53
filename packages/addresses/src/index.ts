export {
  compareAddresses,
  compareKeys,
  compareModules,
  formatAddress,
  formatDeclaration,
  formatKey,
  formatModule,
  formatModulePath,
  formatResource,
  formatResourceName,
  inModule,
  modulePath,
} from "./resource.js";
export type {
  InstanceAddress,
  InstanceKey,
  ModuleAddress,
  ModulePath,
  ModuleStep,
  ResourceMode,
  ResourceName,
} from "./resource.js";
export {
  BUILTIN_PROVIDER,
  DEFAULT_REGISTRY,
  formatProvider,
  impliedProvider,
  parseProviderAddress,
  parseProviderSource,
  providerParts,
  shortProviderSource,
} from "./provider.js";
export type { ProviderAddress, ProviderSource } from "./provider.js";
export { formatCallAddress, formatCallName } from "./call.js";
export type { CallAddress } from "./call.js";
export { parseActionAddress, parseAddress, parseModuleAddress, parseTarget, targetFromTraversal } from "./parse.js";
export { formatTarget, holdersOf, targetContains } from "./target.js";
export type { Target } from "./target.js";
export { formatSubject, parseReference } from "./reference.js";
export type { Referent, Subject } from "./reference.js";
export { anySelector, parseSelector } from "./selector.js";
export type { Selector } from "./selector.js";
