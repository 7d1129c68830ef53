export { emptyState } from "./model.js";
export type {
  CheckResult,
  CheckStatus,
  Doubt,
  EmptyResource,
  Intent,
  Recorder,
  Snapshot,
  State,
  StoredInstance,
  StoredObject,
  StoredOutput,
} from "./model.js";
export { parseState } from "./format/read.js";
export { formatState } from "./format/write.js";
export { sameState } from "./format/compare.js";
export { sealOf, unsealState } from "./seal.js";
export type { Seal } from "./seal.js";
export type { Cipher } from "./cipher.js";
export { DEFAULT_WORKSPACE, LockedError, parseLockInfo } from "./stores/store.js";
export type { Backend, LockInfo, StateStore } from "./stores/store.js";
export type { LockOptions } from "./stores/locking.js";
export { localBackend } from "./stores/local.js";
export { memoryBackend } from "./stores/memory.js";
export { openState } from "./session/open.js";
export type { OpenStateOptions, StateSession } from "./session/types.js";
export { listInstances } from "./edits/select.js";
export { removeFromState, replaceProvider, setTainted } from "./edits/simple.js";
export { moveInState } from "./edits/move.js";
export type { MoveOutcome } from "./edits/move.js";
export { tryLock as tryLockFile } from "./disk.js";
