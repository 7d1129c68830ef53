export { createPlan } from "./planner.js";
export { validate } from "./validate.js";
export { upgradePlan } from "./upgrade.js";
export type { PlanInputs, PlanOptions } from "./options.js";
export { buildGraph } from "./graph/build.js";
export type { Decision } from "./decision.js";
export { Explainer } from "./why/explain.js";
export type { Cause } from "./why/explain.js";
export { changedReads } from "./why/reads.js";
