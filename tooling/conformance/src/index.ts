export { positiveInteger, runProgram, UsageError } from "./command.js";
export { installPeers } from "./peers/conda.js";
export type { PeerSet } from "./peers/conda.js";
export { Sandbox } from "./sandbox.js";
export type { Files } from "./sandbox.js";
export { findTool } from "./tools.js";
