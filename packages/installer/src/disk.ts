import { readdirSync, readFileSync, statSync, type Stats } from "node:fs";
import { cp, mkdir, mkdtemp, open, rename, rm, symlink } from "node:fs/promises";
import { basename, dirname, join, sep } from "node:path";
import { codeOf } from "./failure.js";

function unlessAbsent<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (thrown) {
    if (codeOf(thrown) === "ENOENT" || codeOf(thrown) === "ENOTDIR") return undefined;
    throw thrown;
  }
}

export const readText = (path: string): string | undefined => unlessAbsent(() => readFileSync(path, "utf8"));
export const namesIn = (directory: string): string[] => unlessAbsent(() => readdirSync(directory).sort()) ?? [];
export const statOf = (path: string): Stats | undefined =>
  unlessAbsent(() => statSync(path, { throwIfNoEntry: false }));
export const isDirectory = (path: string): boolean => statOf(path)?.isDirectory() ?? false;
export const isWithin = (folder: string, path: string): boolean => path === folder || path.startsWith(folder + sep);
export const remove = (path: string): Promise<void> => rm(path, { recursive: true, force: true });

/** A reader sees the old text or the new, never a part. */
export async function writeWhole(path: string, text: string, mode = 0o644): Promise<void> {
  await mkdir(dirname(path), { recursive: true });
  const temporary = join(dirname(path), `.${basename(path)}.${Math.random().toString(36).slice(2)}`);
  try {
    const file = await open(temporary, "wx", mode);
    try {
      await file.writeFile(text);
      await file.datasync();
    } finally {
      await file.close();
    }
    await rename(temporary, path);
  } catch (thrown) {
    await remove(temporary);
    throw thrown;
  }
}

/** Lends a scratch folder inside `parent`, so that what is built there can be renamed into place. */
export async function withStaging<T>(parent: string, work: (staging: string) => Promise<T>): Promise<T> {
  await mkdir(parent, { recursive: true });
  const staging = await mkdtemp(join(parent, ".staging-"));
  try {
    return await work(staging);
  } finally {
    await remove(staging);
  }
}

/** Moves a finished folder or link out of its staging folder. Whatever it displaces is left there to be removed. */
export async function moveIntoPlace(staged: string, target: string): Promise<void> {
  await mkdir(dirname(target), { recursive: true });
  for (let attempt = 0; ; attempt++) {
    try {
      return await rename(staged, target);
    } catch (thrown) {
      const occupied = ["ENOTEMPTY", "EEXIST", "EISDIR", "ENOTDIR", "EPERM"].includes(codeOf(thrown) ?? "");
      if (!occupied || attempt === 5) throw thrown;
    }
    await rename(target, `${staged}.displaced-${attempt}`).catch((thrown: unknown) => {
      if (codeOf(thrown) !== "ENOENT") throw thrown;
    });
  }
}

/** A junction needs no privilege on Windows. Where even that is not allowed, the folder is copied. */
export async function linkOrCopy(folder: string, link: string): Promise<void> {
  await symlink(folder, link, "junction").catch(() => cp(folder, link, { recursive: true, dereference: true }));
}
