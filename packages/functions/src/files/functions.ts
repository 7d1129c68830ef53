import { posix, relative, resolve, sep } from "node:path";
import type { FunctionDefinition } from "@yuba/hcl";
import { boolType, boolValue, setType, setValue, stringType, stringValue, type Type, type Value } from "@yuba/values";
import { DIGESTS } from "../crypto.js";
import { aString, define, marksFrom, textFunction, textOf, type Definitions } from "../define.js";
import { asBuffer } from "../encoding/bytes.js";
import { glob } from "./glob.js";
import type { FileReader } from "./reader.js";
import { readingFiles } from "./settled.js";

function ofPath(description: string, returnType: Type, read: (path: string) => Value): FunctionDefinition {
  return readingFiles(
    define({
      description,
      parameters: [aString("path", "marked")],
      returnType,
      call: (args) => marksFrom(args, read(textOf(args[0]))),
    }),
  );
}

function fileset(reader: FileReader): FunctionDefinition {
  return define({
    description: "Lists the files under a directory that match a pattern.",
    parameters: [aString("path", "marked"), aString("pattern", "marked")],
    returnType: setType(stringType),
    call(args) {
      const [directory, pattern] = [textOf(args[0]).replaceAll(sep, "/"), textOf(args[1])];
      const root = resolve(reader.baseDirectory, directory);
      // The directory is part of the pattern too, but the base directory's own name never is.
      const whole = posix.join(directory || ".", pattern);
      const [drive = ""] = (sep === "/" ? /^\// : /^(?:[a-z]:)?\//i).exec(whole) ?? [];
      const paths = glob(reader.files, resolve(reader.baseDirectory, drive), whole.slice(drive.length));
      return marksFrom(
        args,
        setValue(
          Array.from(paths, (path) => stringValue(relative(root, path).replaceAll(sep, "/") || ".")),
          stringType,
        ),
      );
    },
  });
}

export function fileFunctions(reader: FileReader, spelledDirectory: string): Definitions {
  const hashes = DIGESTS.map(({ name, description, of }) => {
    return [
      `file${name}`,
      readingFiles(textFunction(`Gives a file's ${description}.`, ["path"], (path) => of(reader.bytes(path)))),
    ] as const;
  });
  return {
    ...Object.fromEntries(hashes),
    abspath: textFunction("Makes a path absolute.", ["path"], (path) =>
      resolve(spelledDirectory, path).replaceAll(sep, "/"),
    ),
    pathexpand: textFunction("Replaces a leading tilde with the home directory.", ["path"], (path) =>
      reader.expandHome(path),
    ),
    file: ofPath("Reads a file of UTF-8 text.", stringType, (path) => reader.text(path)),
    filebase64: ofPath("Reads any file as Base64.", stringType, (path) =>
      stringValue(asBuffer(reader.bytes(path)).toString("base64")),
    ),
    fileexists: ofPath("Tells whether there is a file at a path.", boolType, (path) => boolValue(reader.exists(path))),
    fileset: readingFiles(fileset(reader)),
  };
}
