import { warningOf, type Diagnostic } from "@yuba/diagnostics";

const MEGABYTE = 2 ** 20;
const NEARLY_FULL = 0.7;
/** The part of the limit that only new objects may use. */
const YOUNG_HEAP = 48 * MEGABYTE;
const CALLS_PER_LOOK = 256;

/**
 * V8 ends a process whose heap is full with no chance to speak, so this warns once while there is still room. Call
 * what it gives as work goes on: no timer fires while a large plan is evaluated.
 */
export function heapWatch(warn: (warning: Diagnostic) => void): () => void {
  let calls = 0;
  let warned = false;
  return () => {
    if (warned || calls++ % CALLS_PER_LOOK !== CALLS_PER_LOOK - 1) return;
    const { used_heap_size: used, heap_size_limit: limit } = (
      require("node:v8") as typeof import("node:v8")
    ).getHeapStatistics();
    if (used < NEARLY_FULL * (limit - YOUNG_HEAP)) return;
    warned = true;
    const megabytes = Math.round(limit / MEGABYTE);
    const detail = `Node.js allows a heap of ${megabytes} MB, and this run has used most of it. If it stops, run it again with NODE_OPTIONS=--max-old-space-size=${2 * megabytes}. Whatever it has applied is in the journal.`;
    warn(warningOf("system", "Running out of memory", detail));
  };
}
