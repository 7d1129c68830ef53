/** The kind of a diagnostic. Its words may change between releases; its code does not. */
export type DiagnosticCode =
  /** Something that the user wrote or gave is wrong: the configuration, a variable, a flag or a file. */
  | "invalid-input"
  /** A program called the library with arguments that it does not take. */
  | "invalid-call"
  /** An expression names something that is not in scope. */
  | "unknown-variable"
  | "unknown-function"
  /** A `check` block's assertion failed, or cannot be judged until apply. */
  | "assertion"
  | "assertion-unknown"
  /** A precondition, a postcondition or a variable's validation failed. */
  | "condition"
  /** Something deprecated is used: by the root module or a local one, or by a module from elsewhere. */
  | "deprecated"
  | "deprecated-remote"
  /** Yuba does not have the feature that the message names. */
  | "unsupported"
  | "unsupported-backend"
  /** A vendor's SDK, which the library leaves optional, is not installed. */
  | "missing-package"
  /** The working directory lacks a module, a provider or a backend that `init` sets up. */
  | "not-initialized"
  | "backend-changed"
  /** A provider or a module could not be found, fetched or verified. */
  | "install-failed"
  | "dev-overrides"
  /** A provider could not be started, or died. */
  | "provider-failed"
  /** A provider reported this itself, or gave an answer that breaks the protocol's rules. */
  | "provider-reported"
  /** A provider does not implement the call that was made. */
  | "provider-call-unsupported"
  | "provisioner-failed"
  /** Another run holds the state's lock. */
  | "state-locked"
  /** A state or its journal could not be read or written. */
  | "storage-failed"
  | "encryption-failed"
  | "state-damaged"
  /** The state is encrypted, and no key is configured. */
  | "state-encrypted"
  /** The last write failed, and the state was left in a local file. */
  | "state-unsaved"
  /** A state would replace one that it does not descend from. */
  | "state-conflict"
  /** An address matches nothing in the state. */
  | "no-such-instance"
  /** A journal that a run left behind was replayed, or could not be, or belongs to a run that is still going. */
  | "journal-recovered"
  | "journal-in-flight"
  | "journal-set-aside"
  | "journal-in-use"
  | "journal-failed"
  /** An object may exist that no state records. */
  | "in-doubt"
  /** The dependencies that a state records form a circle. */
  | "circular-state"
  | "unreadable-plan"
  /** The state or the providers have changed since the plan was made. */
  | "stale-plan"
  | "not-approved"
  /** A plan of many roots may not show all that follows from it, as when a reader is left out. */
  | "incomplete-plan"
  /** A root was not planned or applied, because one that it waits for failed. */
  | "root-skipped"
  /** A destroy forgot objects, which still exist. */
  | "objects-remain"
  /** Converging stopped, because another round would not help. */
  | "no-progress"
  | "interrupted"
  /** The operating system refused a request. */
  | "system"
  /** A bug in Yuba. */
  | "internal"
  /** A warning that needs no handling by a program. */
  | "notice";
