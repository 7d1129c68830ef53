import { join } from "node:path";
import { fail } from "../define.js";
import { MAX_GLOB_ALTERNATIVES } from "../limits.js";
import type { Files } from "./disk.js";

const malformed = (): never => fail("has a bracket or a brace that is not closed, or ends in a backslash", 1);

/** The patterns that `{a,b}` stands for. */
function alternatives(pattern: string, found: string[] = []): string[] {
  const cuts: number[] = [];
  let depth = 0;
  for (const { 0: token, index } of pattern.matchAll(/\\[^]|\[[!^]?(?:\\[^]|[^\]\\])+\]|[{},]/g)) {
    if (token === "{" ? depth++ === 0 : token === "," && depth === 1) cuts.push(index);
    if (token !== "}") continue;
    if (depth === 0) malformed();
    if (--depth > 0) continue;
    cuts.forEach((cut, i) => {
      alternatives(
        pattern.slice(0, cuts[0]) + pattern.slice(cut + 1, cuts[i + 1] ?? index) + pattern.slice(index + 1),
        found,
      );
    });
    return found;
  }
  if (depth > 0) malformed();
  if (found.push(pattern) > MAX_GLOB_ALTERNATIVES) fail(`stands for more than ${MAX_GLOB_ALTERNATIVES} patterns`, 1);
  return found;
}

/** A test of one character, or a star. */
type Piece = ((character: string) => boolean) | "*";

function piecesOf(segment: string): Piece[] {
  return Array.from(
    segment.matchAll(/\\([^])|\[([!^]?)((?:\\[^]|[^\]\\])*)\]|[^]/gu),
    ([token, escaped, negated, members]): Piece => {
      if (token === "*") return token;
      if (token === "[" || token === "\\" || members === "") malformed();
      if (members === undefined) return (character) => token === "?" || character === (escaped ?? token);
      const ranges = Array.from(
        members.matchAll(/\\?([^])(?:-\\?([^]))?/gu),
        ([, low, high = low]) => [low!.codePointAt(0)!, high!.codePointAt(0)!] as const,
      );
      return (character) =>
        ranges.some(
          ([low, high]) => character.codePointAt(0)! >= low && character.codePointAt(0)! <= Math.max(low, high),
        ) !==
        (negated !== "");
    },
  );
}

/** Only the latest star is ever retried, so many stars cannot make this slow. */
function matches(pieces: readonly Piece[], name: string): boolean {
  const characters = [...name];
  let [piece, at, star, resume] = [0, 0, -1, 0];
  while (at < characters.length) {
    const next = pieces[piece];
    if (next === "*") [star, resume] = [piece++, at];
    else if (next?.(characters[at]!)) [piece, at] = [piece + 1, at + 1];
    else if (star >= 0) [piece, at] = [star + 1, ++resume];
    else return false;
  }
  return pieces.slice(piece).every((rest) => rest === "*");
}

/** A place that cannot be read has no matches; that is also how a loop of symbolic links ends. */
function attempt<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}

/** The regular files under a directory that match a pattern. Hidden files are like any others. */
export function glob(files: Files, root: string, pattern: string): Set<string> {
  const found = new Set<string>();
  for (const alternative of alternatives(pattern)) {
    const segments = alternative.split("/").filter(Boolean);
    const tests = segments.map(piecesOf);
    const visited = new Set<string>();
    const visit = (path: string, depth: number): void => {
      const segment = segments[depth];
      if (visited.size === visited.add(`${depth} ${path}`).size) return;
      const kind = attempt(() => files.kind(path));
      if (segment === undefined && kind === "file") found.add(path);
      if (segment === undefined || kind !== "directory") return;
      if (!/[*?[\\]/.test(segment)) return visit(join(path, segment), depth + 1);
      if (segment === "**") visit(path, depth + 1);
      for (const name of attempt(() => files.list(path)) ?? []) {
        if (segment === "**") visit(join(path, name), depth);
        if (segment === "**" ? depth === segments.length - 1 : matches(tests[depth]!, name))
          visit(join(path, name), depth + 1);
      }
    };
    visit(root, 0);
  }
  return found;
}
