import { copyFile } from "node:fs/promises";
import { percentDecoded } from "@yuba/net";
import { isDirectory, linkOrCopy, statOf } from "../../disk.js";
import { fail, failAs } from "../../failure.js";
import { archiveFormat, getArchive, parseUrl, type Getter } from "./getter.js";

/** An absolute path. A folder is linked, so that edits in it show without another `init`. */
export const getFile: Getter = async (getting) => {
  const url = parseUrl(getting.url);
  if (url.host)
    failAs(
      "invalid-input",
      "Invalid module source",
      "A file: source must be an absolute path, as in file:///modules/network.",
    );
  const [path, format] = [percentDecoded(url.pathname).replace(/^\/(?=[a-z]:\/)/i, ""), archiveFormat(url)];
  if (format && statOf(path)?.isFile()) return getArchive(getting, format, (file) => copyFile(path, file));
  if (!isDirectory(path)) fail("Module folder not found", `There is no folder or archive ${JSON.stringify(path)}.`);
  await linkOrCopy(path, getting.into);
  return undefined;
};
