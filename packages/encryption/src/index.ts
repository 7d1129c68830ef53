export { loadEncryption } from "./load.js";
export type { AwsAccess, Encryption, EncryptionOptions } from "./types.js";
