import type { FunctionDefinition } from "@yuba/hcl";
import { boolType, boolValue, listType, stringType, stringValue, unknownValue, type Value } from "@yuba/values";
import {
  aNumber,
  aString,
  boolFunction,
  define,
  fail,
  integerOf,
  itemsOf,
  parameter,
  stringList,
  textFunction,
  textOf,
  type Definitions,
} from "../define.js";
import { lowerCase, titleCase, upperCase } from "./case.js";
import { charactersOf, sliceCharacters } from "./characters.js";

/** Takes code points off both ends. A pattern anchored at the end would take quadratic time. */
export function trim(text: string, unwanted: (character: string) => boolean): string {
  let [start, end] = [0, text.length];
  while (start < end) {
    const first = String.fromCodePoint(text.codePointAt(start)!);
    if (!unwanted(first)) break;
    start += first.length;
  }
  while (start < end) {
    const last = text.slice((text.codePointAt(end - 2) ?? 0) > 0xffff ? end - 2 : end - 1, end);
    if (!unwanted(last)) break;
    end -= last.length;
  }
  return text.slice(start, end);
}

export const trimSpace = (text: string): string => trim(text, (character) => /\p{White_Space}/u.test(character));

function chomp(text: string): string {
  let end = text.length;
  while (text[end - 1] === "\n" || text[end - 1] === "\r") end--;
  return text.slice(0, end);
}

function startsWith(text: Value, prefix: string): Value {
  if (text.kind !== "unknown") return boolValue(textOf(text).startsWith(prefix));
  const known = text.refinement.prefix ?? "";
  return Buffer.byteLength(known) >= Buffer.byteLength(prefix)
    ? boolValue(known.startsWith(prefix))
    : unknownValue(boolType);
}

function rewriting(description: string, rewrite: (text: string) => string): FunctionDefinition {
  return define({
    description,
    parameters: [aString("str", "dynamic")],
    returnType: stringType,
    call: ([text]) => stringValue(rewrite(textOf(text))),
  });
}

export const stringFunctions: Definitions = {
  upper: rewriting("Puts every letter in upper case.", upperCase),
  lower: rewriting("Puts every letter in lower case.", lowerCase),
  strrev: rewriting("Puts a string's characters in reverse order.", (text) =>
    [...charactersOf(text)].reverse().join(""),
  ),
  title: textFunction("Starts every word with a capital.", ["str"], titleCase),
  chomp: textFunction("Takes the line breaks off the end of a string.", ["str"], chomp),
  trimspace: textFunction("Takes the white space off both ends of a string.", ["str"], trimSpace),
  trim: textFunction("Takes the given characters off both ends of a string.", ["str", "cutset"], (text, cutset) =>
    trim(text, (character) => cutset.includes(character)),
  ),
  trimprefix: textFunction("Takes a prefix off a string, if it is there.", ["str", "prefix"], (text, prefix) =>
    text.startsWith(prefix) ? text.slice(prefix.length) : text,
  ),
  trimsuffix: textFunction("Takes a suffix off a string, if it is there.", ["str", "suffix"], (text, suffix) =>
    text.endsWith(suffix) ? text.slice(0, text.length - suffix.length) : text,
  ),
  startswith: define(
    boolFunction(
      "Tells whether a string starts with another.",
      [aString("str", "unknown"), aString("prefix")],
      ([text, prefix]) => startsWith(text, textOf(prefix)),
    ),
  ),
  endswith: define(
    boolFunction("Tells whether a string ends with another.", [aString("str"), aString("suffix")], ([text, suffix]) =>
      boolValue(textOf(text).endsWith(textOf(suffix))),
    ),
  ),
  strcontains: define({
    ...boolFunction("Tells whether a string has another in it.", [aString("str"), aString("substr")], ([text, part]) =>
      boolValue(textOf(text).includes(textOf(part))),
    ),
    nullable: true,
  }),
  substr: define({
    description:
      "Takes some characters out of a string. A negative offset counts from the end; a negative length takes the rest.",
    parameters: [aString("str", "dynamic"), aNumber("offset", "dynamic"), aNumber("length", "dynamic")],
    returnType: stringType,
    call(args) {
      const [characters, offset, length] = [
        charactersOf(textOf(args[0])),
        integerOf(args[1], 1),
        integerOf(args[2], 2),
      ];
      const start = offset < 0 ? Math.max(0, offset + characters.length) : offset;
      // After a negative offset, OpenTofu takes a length of zero to mean the rest too.
      const rest = length < 0 || (length === 0 && offset < 0);
      return stringValue(sliceCharacters(characters, start, rest ? undefined : start + length));
    },
  }),
  indent: define({
    description: "Puts spaces before every line but the first.",
    parameters: [aNumber("spaces"), aString("str")],
    returnType: stringType,
    call([spaces, text]) {
      const count = integerOf(spaces, 0);
      return count < 0
        ? fail("must not be negative", 0)
        : stringValue(textOf(text).replaceAll("\n", `\n${" ".repeat(count)}`));
    },
  }),
  split: define({
    description: "Cuts a string at each separator.",
    parameters: [aString("separator"), aString("str")],
    returnType: listType(stringType),
    call: ([separator, text]) =>
      stringList(textOf(separator) === "" ? [...textOf(text)] : textOf(text).split(textOf(separator))),
  }),
  join: define({
    description: "Joins the strings of one or more lists, with a separator between them.",
    parameters: [aString("separator")],
    variadic: parameter("lists", listType(stringType)),
    returnType: stringType,
    call([separator, ...lists]) {
      if (lists.length === 0) fail("it needs a list to join");
      if (!lists.every((list) => list.whollyKnown)) return unknownValue(stringType);
      const texts: string[] = [];
      lists.forEach((list, i) => {
        itemsOf(list).forEach((item, at) =>
          texts.push(item.kind === "string" ? item.value : fail(`element ${at} is null`, i + 1)),
        );
      });
      return stringValue(texts.join(textOf(separator)));
    },
  }),
};
