import { basename, dirname, resolve } from "node:path";
import { diskFunctionFiles, type Files } from "@yuba/functions";

/** Files held in memory as the file functions see them, over the disk or over nothing. */
export function layeredFiles(
  directory: string,
  contents: Readonly<Record<string, string | Uint8Array>>,
  overDisk: boolean,
): Files {
  const below = overDisk ? diskFunctionFiles : undefined;
  const files = new Map(Object.entries(contents).map(([path, content]) => [resolve(directory, path), content]));
  const folders = new Map<string, Set<string>>();
  for (const path of files.keys()) {
    for (let at = path; at !== dirname(at); at = dirname(at))
      folders.set(dirname(at), (folders.get(dirname(at)) ?? new Set()).add(basename(at)));
  }
  return {
    kind: (path) => (files.has(path) ? "file" : folders.has(path) ? "directory" : below?.kind(path)),
    read(path) {
      const content = files.get(path);
      return typeof content === "string" ? new TextEncoder().encode(content) : (content ?? below?.read(path));
    },
    list: (path) => [
      ...new Set([...(folders.get(path) ?? []), ...(below?.kind(path) === "directory" ? below.list(path) : [])]),
    ],
  };
}
