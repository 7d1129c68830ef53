// Settings of the whole process, which the command owns and the library must leave alone. None changes a result.
// Once a V8 flag has changed, Node.js compiles its own modules afresh, so each is set only after they have loaded.
import { AsyncResource } from "node:async_hooks";

/** Newer releases have not been tried, and V8 complains on stderr of a flag that it has dropped. */
const NEWEST_TUNED = 24;
const MAJOR = Number.parseInt(process.versions.node, 10);

const LARGE_HEAP = 100 * 2 ** 20;
const WATCH_MS = 250;

function setFlag(flag: string): void {
  (require("node:v8") as typeof import("node:v8")).setFlagsFromString(flag);
}

/** Provider calls leave little alive, so collecting often costs nothing until the heap is large anyway. */
function keepHeapSmall(): void {
  setFlag("--heap-growing-percent=50");
  setFlag("--semi-space-growth-factor=1");
  const watch = setInterval(() => {
    if (process.memoryUsage().heapUsed < LARGE_HEAP) return;
    setFlag("--semi-space-growth-factor=2");
    clearInterval(watch);
  }, WATCH_MS).unref();
}

/**
 * HTTP/2 binds a callback for each request. Node.js gives that a deprecated property, which is slow to make and
 * keeps the request alive until a full collection. This leaves the property out.
 */
export function bindPlainly(onFirstRequest: () => void): void {
  let requests = 0;
  AsyncResource.prototype.bind = function (this: AsyncResource, callback: () => unknown, receiver?: unknown) {
    if (requests++ === 0) onFirstRequest();
    const run = this.runInAsyncScope.bind(this);
    function bound(this: unknown, ...given: []): unknown {
      return run(callback, receiver === undefined ? this : receiver, ...given);
    }
    return Object.defineProperty(bound, "length", { value: callback.length });
  } as AsyncResource["bind"];
}

export function tuneRuntime(): void {
  if (MAJOR <= NEWEST_TUNED) bindPlainly(keepHeapSmall);
}
