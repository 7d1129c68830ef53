export { loadEncryption } from "./load.js";
export type { Encryption, EncryptionOptions, TokenAccess } from "./types.js";
