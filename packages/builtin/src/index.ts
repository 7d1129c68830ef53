export { builtinProvider } from "./provider.js";
export type { BackendRequest, BuiltinOptions, RemoteStateRequest } from "./remote-state.js";
export { markCopiedSecrets } from "./copied-secrets.js";
