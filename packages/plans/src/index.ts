export { schemaKey } from "./model.js";
export type {
  Action,
  ActionReason,
  DeferredChange,
  Invocation,
  OutputChange,
  Plan,
  Recorded,
  ResourceChange,
  SavedPlan,
  Schemas,
} from "./model.js";
export {
  hasChanges,
  hasMoved,
  invocationName,
  isApplyable,
  relevantDrift,
  reportedDrift,
  summarizePlan,
} from "./summary.js";
export type { PlanSummary } from "./summary.js";
export { likelyRenames } from "./renames.js";
export type { Rename } from "./renames.js";
export { plannedValue, storedValue, withHiddenMarked } from "./shown.js";
export { isPlanFile } from "./file/envelope.js";
export { decodePlan, decodePlanInSteps } from "./file/read.js";
export { encodePlan, encodePlanInSteps } from "./file/write.js";
export { configurationToJson, moduleToJson } from "./json/configuration.js";
export { eventToJson } from "./json/changes.js";
export { planJsonInSteps, planToJson } from "./json/plan.js";
export type { PlanJsonOptions } from "./json/plan.js";
export { stateToJson } from "./json/state.js";
