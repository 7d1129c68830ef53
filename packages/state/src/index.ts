export { emptyState } from "./model.js";
export type {
  CheckResult,
  CheckStatus,
  Intent,
  Recorder,
  Snapshot,
  State,
  StoredInstance,
  StoredObject,
  StoredOutput,
} from "./model.js";
