export { run } from "./run.js";
export type { InputStream, Io, OutputStream } from "./io.js";
