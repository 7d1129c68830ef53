export { applyPlan } from "./apply.js";
export type { ApplyInputs } from "./run.js";
export type { ActionEvent } from "./run.js";
