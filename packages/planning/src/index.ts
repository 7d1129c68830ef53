export { createPlan } from "./planner.js";
export { validate } from "./validate.js";
export type { PlanInputs, PlanOptions, ValidationInputs } from "./options.js";
export { buildGraph } from "./graph/build.js";
export type { GraphInput, InstanceWork, NamedWork } from "./graph/work.js";
export { Explainer } from "./why/explain.js";
export type { Cause } from "./why/explain.js";
