export { Engine } from "./engine.js";
export type { EngineEvent, EngineOptions, Tracer } from "./options.js";
export type { Outcome } from "./outcome.js";
export type { LockingOptions } from "./session.js";
export type { InitOptions } from "./init.js";
export type { PlanOptions } from "./plan.js";
export type { Proposal } from "./proposal.js";
export type { Applied, ApplyOptions, RunOptions } from "./apply.js";
export type { Inspector } from "./inspect.js";
