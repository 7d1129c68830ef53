export { schemaKey } from "./model.js";
export type {
  Action,
  ActionReason,
  DeferredChange,
  OutputChange,
  Plan,
  ResourceChange,
  SavedPlan,
  Schemas,
} from "./model.js";
