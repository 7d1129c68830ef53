export { inputsOf } from "./graph.js";
export type { ExecutionGraph, Operation, OperationKind } from "./graph.js";
export { GraphBuilder } from "./builder.js";
export type { Step } from "./builder.js";
export { loadGraph, loadGraphInSteps, saveGraph, saveGraphInSteps } from "./saved.js";
export { describeOperation, formatGraph, formatOrder } from "./text.js";
export { runGraph } from "./runner.js";
export type { Operations, Site } from "./runner.js";
