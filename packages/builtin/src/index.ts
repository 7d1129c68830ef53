export { builtinProvider } from "./provider.js";
export { remoteStateRequest } from "./remote-state.js";
export type { BackendRequest, BuiltinOptions, RemoteOutputs, RemoteStateRequest } from "./remote-state.js";
export { markCopiedSecrets } from "./copied-secrets.js";
