import type { Tracer } from "@yuba/engine";
import type { Environment } from "../io.js";
export interface Tracing {
  readonly trace: Tracer;
  finish(failed: boolean): Promise<string | undefined>;
}
export function startTracing(_env: Environment): Tracing {
  throw new Error("tracing");
}
