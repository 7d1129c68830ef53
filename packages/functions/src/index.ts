export { createFunctions } from "./table.js";
export type { FunctionOptions } from "./table.js";
export { disk as diskFunctionFiles } from "./files/disk.js";
export type { Files } from "./files/disk.js";
export { isTypeDescription, typeFunction } from "./type-function.js";
export { functionSignatures } from "./signatures.js";
