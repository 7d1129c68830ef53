import { readlinkSync, realpathSync } from "node:fs";
import { dirname, isAbsolute, join, parse, resolve, sep } from "node:path";

/** As many as Linux follows in one path. */
const MOST_LINKS = 40;

const partsOf = (path: string): string[] => path.slice(parse(path).root.length).split(sep === "/" ? sep : /[/\\]/);

/** What is no link, or cannot be looked at, has none. Whoever opens it learns why. */
function targetOf(path: string): string | undefined {
  try {
    return readlinkSync(path);
  } catch {
    return undefined;
  }
}

/** Like `path.resolve`, but `link/..` is the parent of the link's target. Other links keep their names. */
export function resolvePath(base: string, path: string): string {
  const whole = isAbsolute(path) ? path : `${base}/${path}`;
  // Windows itself shortens a path as text.
  if (sep !== "/" || !whole.includes("..")) return resolve(base, path);
  return partsOf(whole).reduce(
    (at, part) => (part === ".." ? dirname(targetOf(at) ? realpathSync.native(at) : at) : join(at, part)),
    resolve(parse(whole).root),
  );
}

/** A path with each link replaced by its target, and forward slashes. It stays relative to `base` unless a target is absolute. */
export function followLinks(base: string, path: string): string {
  let at = parse(path).root || ".";
  let links = 0;
  const parts = partsOf(path);
  for (let part; (part = parts.shift()) !== undefined;) {
    const next = join(at, part);
    const target = links < MOST_LINKS ? targetOf(resolvePath(base, next)) : undefined;
    at = target ? parse(target).root || at : next;
    if (!target) continue;
    links++;
    parts.unshift(...partsOf(target));
  }
  return at.replaceAll(sep, "/");
}
