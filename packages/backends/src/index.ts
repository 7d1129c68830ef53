export { backendType } from "./catalog.js";
export type { BackendContext, BackendType } from "./types.js";
export { backendHash } from "./hash.js";
export { readBackendRecord, writeBackendRecord } from "./record.js";
export type { BackendRecord } from "./record.js";
export { awsAccess } from "./aws/access.js";
export { azureAccess, googleAccess } from "./sign-in.js";
export type { TokenAccess } from "./sign-in.js";
