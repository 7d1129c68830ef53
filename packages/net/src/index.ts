export { HttpClient } from "./client.js";
export { describeFailure, RequestError, shownUrl } from "./failure.js";
export { PATIENT_CONNECTION } from "./patience.js";
export { explainMissingSdk } from "./sdk.js";
export type { ClientOptions, HttpReply, HttpRequest, ReplyHead, Retries, TlsOptions } from "./types.js";
export { basicAuthorization, percentDecoded } from "./url.js";
