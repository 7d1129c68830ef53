import { basename, normalize, parse, sep } from "node:path";
import { textFunction, type Definitions } from "../define.js";

/** The shortest path that means the same, which has no separator at its end unless it is a root. */
export function cleanPath(path: string): string {
  const normal = normalize(path);
  return normal.endsWith(sep) && normal !== parse(normal).root ? normal.slice(0, -1) : normal;
}

export const pathFunctions: Definitions = {
  basename: textFunction("Gives the last part of a path.", ["path"], (path) =>
    path === "" ? "." : basename(path) || sep,
  ),
  dirname: textFunction("Gives a path without its last part.", ["path"], (path) =>
    cleanPath(path.slice(0, Math.max(path.lastIndexOf("/"), path.lastIndexOf(sep)) + 1)),
  ),
};
