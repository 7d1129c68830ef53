export { loadEncryption } from "./load.js";
export type { Encryption, EncryptionOptions } from "./types.js";
