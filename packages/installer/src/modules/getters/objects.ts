import { mkdir } from "node:fs/promises";
import { dirname, join } from "node:path";
import { isWithin } from "../../disk.js";
import { fail } from "../../failure.js";

/** Makes a folder of a bucket's objects whose names start with `prefix`. */
export async function saveObjects(
  { bucket, prefix, into }: { readonly bucket: string; readonly prefix: string; readonly into: string },
  names: AsyncIterable<string>,
  save: (name: string, file: string) => Promise<void>,
): Promise<undefined> {
  let count = 0;
  for await (const name of names) {
    if (name.endsWith("/")) continue;
    const file = join(into, name.slice(prefix.length));
    if (!isWithin(into, file))
      fail("Invalid module package", `The object ${JSON.stringify(name)} leads outside its folder.`);
    await mkdir(dirname(file), { recursive: true });
    await save(name, file);
    count++;
  }
  return count > 0 ? undefined : fail("Module not found", `The bucket ${bucket} has nothing under "${prefix}".`);
}
