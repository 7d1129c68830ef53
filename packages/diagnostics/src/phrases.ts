/**
 * The words that other programs look for in the command's output, each under the names of those programs. They are
 * protocol, like a flag's name, so the sentence around one may change and the words may not.
 */
export const PHRASES = {
  /** Atlantis, Terragrunt and CDKTF read the engine's version from what follows, on the first line of `version`. */
  version: "OpenTofu v",

  /** tfcmt: the whole line after which the diff starts. */
  planHeading: "OpenTofu will perform the following actions:",
  /** tfcmt: the whole line after which the drift starts, and the start of the line that must then end it. */
  driftHeading: "Objects have changed outside of OpenTofu",
  driftEnd: "Unless you have made equivalent changes to your configuration",
  /** tfcmt. */
  outputsHeading: "Changes to Outputs:",
  /** Atlantis, Terratest and tfcmt. */
  noChanges: "No changes.",
  upToDate: "Your infrastructure matches the configuration.",
  /** Terratest: these two, in this order, are a plan that changes only outputs. */
  onlyOutputs: "You can apply this plan",
  onlyOutputsEnd: "without changing any real infrastructure",
  /** Terratest and tfcmt, before the counts. */
  applied: "Apply complete! Resources:",
  destroyed: "Destroy complete! Resources:",

  /** CDKTF answers the questions that have these. */
  approveApply: "Do you want to perform these actions",
  approveDestroy: "Do you really want to destroy all resources",
  copyState: "Do you want to copy existing state to the new backend?",

  /** Terratest and Terragrunt run `init` again after these. */
  providerQueryFailed: "Failed to query available provider packages",
  moduleDownloadFailed: "Could not download module",
  connectionReset: "read: connection reset by peer",
  timedOut: "context deadline exceeded",
  /** Terratest runs any command again after these. */
  pluginStartTimeout: "timeout while waiting for plugin to start",
  inconsistentResult: "Provider produced inconsistent result after apply",
  /** Terragrunt then offers to create the bucket. */
  missingBucket: "specified bucket does not exist",

  /** CDKTF and terraform-exec. */
  missingVariable: "No value for required variable",
  rootVariable: "The root module input variable",
  variableUnset: "is not set, and has no default",
  /** terraform-exec, in the releases that sort errors into kinds. */
  tooManyArguments: "Too many command line arguments",
  noConfiguration: "No configuration files",
  missingWorkspace: "doesn't exist.",
  existingWorkspace: "already exists",
  stateLocked: "Error acquiring the state lock",
  lockInfo: "Lock Info:",
  unlockFailed: "Failed to unlock state:",
  neitherStateNorPlan: "Failed to read the given file as a state or plan file",

  /** All that `show` prints for an empty state, so scripts that check a destroy match it. */
  emptyState: "The state file is empty. No resources are represented.",
} as const;
