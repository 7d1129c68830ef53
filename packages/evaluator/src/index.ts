export { analyze } from "./blueprint/analyze.js";
export type { AnalysisOptions } from "./blueprint/analyze.js";
export { removalOf } from "./blueprint/declarations.js";
export type {
  Blueprint,
  CallDeclaration,
  Declaration,
  ImportDeclaration,
  ModuleBlueprint,
  ProviderDeclaration,
  ResourceDeclaration,
} from "./blueprint/declarations.js";
export { Relations } from "./blueprint/relations.js";
export { join, NOTHING } from "./dependency.js";
export type { Dependency } from "./dependency.js";
export { CheckLog } from "./check-log.js";
export { Evaluator } from "./evaluator.js";
export type { EvaluatorOptions, Host, NamedValue, Resolution, Settings } from "./host.js";
export type { Desired, Instance, Deletion, ProviderConfig, ProvisionerStep, Trigger } from "./instance.js";
export type { ImportTarget } from "./imports.js";
export type { CallInstance, TriggeredAction } from "./provider-calls.js";
