export { createProvisioners } from "./provisioners.js";
export type { ProvisionerOptions } from "./common.js";
