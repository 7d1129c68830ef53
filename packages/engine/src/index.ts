export { Engine } from "./engine.js";
export { Commons } from "./request/commons.js";
export type { HeldState } from "./runs/held.js";
export type { HoldOptions } from "./runs/saved-plan.js";
export type { Approver } from "./runs/approval.js";
export type { Links } from "./configuration/links.js";
export type { EngineEvent, EngineOptions, Foresight, RemoteRead, Tracer } from "./request/options.js";
export type { Outcome } from "./request/outcome.js";
export type { LockingOptions } from "./storage/session.js";
export type { InitOptions } from "./init/init.js";
export type { PlanOptions } from "./runs/plan.js";
export type { Proposal } from "./runs/proposal.js";
export type {
  AttributeReview,
  ChangeReview,
  InvocationReview,
  OutputReview,
  RedactedOutput,
  Review,
  ReviewValue,
  ValueReview,
} from "./runs/review.js";
export type { InitFromPlanOptions } from "./init/from-plan.js";
export type { Applied, ApplyOptions, RunOptions } from "./runs/apply.js";
export type { Inspector } from "./configuration/inspect.js";
export type { BackendSetting } from "./init/backend-settings.js";
export type { MigrationQuestion } from "./init/migrate.js";
export type { LoginOptions, ModuleOptions } from "./init/installing.js";
export type { PlatformOptions } from "./init/packages.js";
export type { GraphNode, ReferenceGraph } from "./configuration/graph.js";
export type { EditOptions, StateEdit } from "./storage/stored-state.js";
export type { TestInputs } from "./configuration/test-inputs.js";
export type { Sandbox, SandboxOptions } from "./runs/sandbox.js";
export type { Workspaces } from "./storage/workspaces.js";
export type { Diagnostic, DiagnosticCode } from "@yuba/diagnostics";
export type { QueryOptions } from "./runs/query.js";
export type { FoundObject, Listing, Cause } from "@yuba/planning";
