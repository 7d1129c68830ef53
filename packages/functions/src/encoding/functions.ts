import type { FunctionDefinition } from "@yuba/hcl";
import { stringType, stringValue } from "@yuba/values";
import { aString, define, fail, marksFrom, textFunction, textOf, type Definitions } from "../define.js";
import { MAX_GUNZIPPED_BYTES } from "../limits.js";
import { base64Argument, lossyText, utf8Text } from "./bytes.js";

const charsets = (): typeof import("./charsets.js") => require("./charsets.js") as typeof import("./charsets.js");

function gunzip(compressed: Buffer): Buffer {
  const { gunzipSync } = require("node:zlib") as typeof import("node:zlib");
  try {
    const result: unknown = gunzipSync(compressed, { info: true, maxOutputLength: MAX_GUNZIPPED_BYTES });
    const { buffer, engine } = result as { buffer: Buffer; engine: { bytesWritten: number } };
    // zlib passes over what follows the data, and OpenTofu does not.
    if (compressed.length > 0 && engine.bytesWritten === compressed.length) return buffer;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ERR_BUFFER_TOO_LARGE")
      fail(`holds more than ${MAX_GUNZIPPED_BYTES} bytes`, 0);
  }
  return fail("is not valid gzip data", 0);
}

function urlDecode(text: string): string {
  if (/%(?![0-9a-f]{2})/i.test(text)) fail('has a "%" that is not followed by two hexadecimal digits', 0);
  return text
    .replaceAll("+", " ")
    .replace(/(?:%[0-9a-f]{2})+/gi, (run) => lossyText(Buffer.from(run.replaceAll("%", ""), "hex")));
}

function decoding(description: string, decode: (text: string) => string): FunctionDefinition {
  const parameters = [aString("str", "marked")];
  return define({
    description,
    parameters,
    returnType: stringType,
    call: (args) => marksFrom(args, stringValue(decode(textOf(args[0])))),
  });
}

export const encodingFunctions: Definitions = {
  base64encode: textFunction("Writes a string's UTF-8 bytes in Base64.", ["str"], (text) =>
    Buffer.from(text).toString("base64"),
  ),
  base64decode: decoding(
    "Reads a string from the Base64 of its UTF-8 bytes.",
    (text) => utf8Text(base64Argument(text)) ?? fail("holds bytes that are not UTF-8 text", 0),
  ),
  base64gzip: textFunction("Compresses a string with gzip and writes the result in Base64.", ["str"], (text) => {
    const { gzip } = require("../gzip/gzip.js") as typeof import("../gzip/gzip.js");
    return gzip(Buffer.from(text)).toString("base64");
  }),
  base64gunzip: decoding("Reads a string from Base64 of gzip data.", (text) => lossyText(gunzip(base64Argument(text)))),
  textencodebase64: textFunction(
    "Writes a string in a character encoding, and that in Base64.",
    ["string", "encoding"],
    (text, name) => charsets().encodeText(text, name).toString("base64"),
  ),
  textdecodebase64: textFunction(
    "Reads a string from Base64 of text in a character encoding.",
    ["source", "encoding"],
    (text, name) => charsets().decodeText(base64Argument(text), name),
  ),
  urlencode: textFunction("Escapes a string for use in the query of a URL.", ["str"], (text) =>
    Buffer.from(text)
      .toString("latin1")
      .replace(/[^\w.~-]/g, (byte) =>
        byte === " " ? "+" : `%${byte.charCodeAt(0).toString(16).toUpperCase().padStart(2, "0")}`,
      ),
  ),
  urldecode: textFunction("Undoes the escaping of a URL's query.", ["str"], urlDecode),
};
