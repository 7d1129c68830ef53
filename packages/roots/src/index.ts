export { Roots } from "./roots.js";
export { isRootsPlan } from "./file.js";
export type {
  RootCause,
  RootPlan,
  RootsApplied,
  RootsApplyOptions,
  RootsEvent,
  RootsInitOptions,
  RootsOptions,
  RootsPlanOptions,
  RootsProposal,
} from "./model.js";
