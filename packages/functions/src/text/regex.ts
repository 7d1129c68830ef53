import {
  dynamicType,
  listType,
  listValue,
  nullValue,
  objectType,
  objectValue,
  stringType,
  stringValue,
  tupleType,
  tupleValue,
  type CollectionType,
  type Type,
  type Value,
} from "@yuba/values";
import { Cache } from "../cache.js";
import { aString, define, fail, textFunction, textOf, type Definitions } from "../define.js";
import { Pattern, type Match } from "./pattern.js";

function matchType({ names }: Pattern): Type {
  if (names.length === 0) return stringType;
  if (names.every((name) => name === "")) return tupleType(names.map(() => stringType));
  if (names.includes("")) fail("either every group must have a name, or none", 0);
  return objectType(names.map((name) => [name, stringType]));
}

function matchValue({ names }: Pattern, { groups }: Match): Value {
  if (names.length === 0) return stringValue(groups[0]!);
  const captured = groups.slice(1).map((group) => (group === undefined ? nullValue(stringType) : stringValue(group)));
  return names[0] === "" ? tupleValue(captured) : objectValue(names.map((name, i) => [name, captured[i]!]));
}

const REFERENCE = /\$(?:\$|([\p{L}\p{Nd}_]+)|\{([\p{L}\p{Nd}_]+)\})/gu;

/** `$1x` names a group called `1x`, and a group that does not exist is empty. */
function expand(replacement: string, { names }: Pattern, { groups }: Match): string {
  if (!replacement.includes("$")) return replacement;
  return replacement.replace(REFERENCE, (_, bare?: string, braced?: string) => {
    const name = bare ?? braced;
    if (name === undefined) return "$";
    if (/^(0|[1-9]\d*)$/.test(name)) return groups[Number(name)] ?? "";
    return groups.find((group, i) => group !== undefined && names[i - 1] === name) ?? "";
  });
}

export function regexFunctions(): Definitions {
  const patterns = new Cache<Pattern>();
  const compile = (source: string, argument = 0): Pattern => patterns.get(source, () => new Pattern(source, argument));
  const resultType = (pattern: Value): Type =>
    pattern.kind === "string" ? matchType(compile(pattern.value)) : dynamicType;
  const parameters = [aString("pattern"), aString("string")];

  function replace(text: string, search: string, replacement: string): string {
    if (search === "") return ["", ...text, ""].join(replacement);
    if (search.length < 2 || !search.startsWith("/") || !search.endsWith("/"))
      return text.split(search).join(replacement);
    const pattern = compile(search.slice(1, -1), 1);
    let [result, at] = ["", 0];
    for (const match of pattern.findAll(text)) {
      result += text.slice(at, match.start) + expand(replacement, pattern, match);
      at = match.end;
    }
    return result + text.slice(at);
  }

  return {
    regex: define({
      description: "Gives the first match of a regular expression, or its groups. It is an error if there is none.",
      parameters,
      returnType: ([source]) => resultType(source),
      call([source, text]) {
        const pattern = compile(textOf(source));
        return matchValue(pattern, pattern.find(textOf(text)) ?? fail("the pattern matches no part of the string"));
      },
    }),
    regexall: define({
      description: "Lists every match of a regular expression, or the groups of each.",
      parameters,
      returnType: ([source]) => listType(resultType(source)),
      call([source, text], type) {
        const pattern = compile(textOf(source));
        return listValue(
          pattern.findAll(textOf(text)).map((match) => matchValue(pattern, match)),
          (type as CollectionType).element,
        );
      },
    }),
    replace: textFunction(
      "Replaces each occurrence of a string, or of a regular expression written between slashes.",
      ["str", "substr", "replace"],
      replace,
    ),
  };
}
