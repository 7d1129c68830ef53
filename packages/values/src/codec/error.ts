import { convert } from "../convert.js";
import { formatPath, type Path, type PathStep } from "../path.js";
import { conforms, type Type } from "../type.js";
import type { Value } from "../value.js";

/** Data that cannot be read or written. The message gives the place and never quotes a value. */
export class CodecError extends Error {
  override readonly name: string = "CodecError";
  /** What is wrong, without the place. */
  readonly reason: string;
  readonly path: Path;
  /** For JSON text that is not well formed, the string offset of the fault. */
  readonly offset: number | undefined;

  constructor(reason: string, path: Path = [], offset?: number) {
    super(
      offset !== undefined
        ? `${reason}, at offset ${offset}`
        : path.length > 0
          ? `${formatPath(path)}: ${reason}`
          : reason,
    );
    this.reason = reason;
    this.path = path;
    this.offset = offset;
  }
}

/** Paths are put together only on the way out of a failure, so that success pays nothing for them. */
export function under(error: unknown, step: PathStep): unknown {
  return error instanceof CodecError ? new CodecError(error.reason, [step, ...error.path]) : error;
}

/** Deeper data than this would overflow the stack of whatever walks it next. */
export const MAX_DEPTH = 1000;

export function conforming(value: Value, type: Type): Value {
  if (conforms(value.type, type)) return value;
  const converted = convert(value, type);
  if (!converted.ok) throw new CodecError(converted.message, converted.path);
  return converted.value;
}
