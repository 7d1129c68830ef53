export type { ExecutionGraph, Operation, OperationKind } from "./graph.js";
export { GraphBuilder } from "./builder.js";
export type { Built, Step } from "./builder.js";
export { InvalidGraphError, loadGraph, saveGraph } from "./saved.js";
export { describeOperation, formatGraph, formatOrder } from "./text.js";
export { runGraph } from "./runner.js";
export type { Operations, ResultTypes, RunOptions, Site } from "./runner.js";
