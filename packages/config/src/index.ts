export type * from "./model.js";
export { diskFiles, memoryFiles } from "./files.js";
export type { ModuleFiles } from "./files.js";
export { loadConfiguration, loadModule, localModules } from "./load.js";
export type { ConfigurationOptions, ModuleOptions, ModuleRequest, ModuleResolver, ResolvedModule } from "./load.js";
export type { EarlyInputs } from "./early.js";
export { formatModuleSource, parseModuleSource } from "./module-source.js";
export type { ModuleSource } from "./module-source.js";
export { providerSourceOf } from "./merge.js";
export { allModules, checkArguments, providerRequirements, providerUsers } from "./tree.js";
export type { ProviderConstraint } from "./tree.js";
export {
  compareVersions,
  formatConstraints,
  formatVersion,
  parseConstraints,
  parseVersion,
  satisfies,
} from "./versions.js";
export type { Constraint, Version, VersionDialect } from "./versions.js";
export { finalVariableValue } from "./variables/final.js";
export { automaticVariableFiles, earlyVariables, resolveVariables } from "./variables/sources.js";
export type { GivenVariable, VariableSource } from "./variables/sources.js";
export { providerInstancesOf } from "./bind.js";
export { DEFAULT_TEST_DIRECTORY, loadTests } from "./tests/load.js";
export type { TestsOptions } from "./tests/load.js";
export type { MockData, TestFile, TestOverride, TestProvider, TestRun, TestSettings } from "./tests/model.js";
