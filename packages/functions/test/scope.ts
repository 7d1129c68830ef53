import { hasErrors } from "@yuba/diagnostics";
import { createScope, evaluate, justAttributes, parse, references } from "@yuba/hcl";
import {
  boolType,
  dynamicType,
  fromPlain,
  listType,
  mapType,
  mark,
  numberType,
  objectType,
  objectValue,
  setType,
  stringType,
  stringValue,
  tupleType,
  unknownValue,
} from "@yuba/values";
import { createFunctions, type Files } from "../src/index.js";

const BASE = "/project";

/** Files in memory, by their paths under the base directory. */
export function memoryFiles(contents: Record<string, string | { base64: string }>): Files {
  const files = new Map(
    Object.entries(contents).map(([name, content]) => [
      `${BASE}/${name}`,
      typeof content === "string" ? Buffer.from(content) : Buffer.from(content.base64, "base64"),
    ]),
  );
  const list = (path: string) => {
    const prefix = path.replace(/\/?$/, "/");
    return [
      ...new Set(
        [...files.keys()]
          .filter((name) => name.startsWith(prefix))
          .map((name) => name.slice(prefix.length).split("/")[0]),
      ),
    ];
  };
  const kind = (path: string) => {
    if ([...files.keys()].some((name) => path.startsWith(`${name}/`)))
      throw Object.assign(new Error(), { code: "ENOTDIR" });
    return files.has(path) ? "file" : path === BASE || list(path).length > 0 ? "directory" : undefined;
  };
  return { kind, list, read: (path) => files.get(path) };
}

const unknown = unknownValue(
  objectType([
    ["string", stringType],
    ["number", numberType],
    ["bool", boolType],
    ["list", listType(stringType)],
    ["set", setType(stringType)],
    ["map", mapType(stringType)],
    ["tuple", tupleType([stringType, numberType])],
    [
      "object",
      objectType([
        ["a", stringType],
        ["b", numberType],
      ]),
    ],
    ["objects", listType(objectType([["a", stringType]]))],
    ["dynamic", dynamicType],
  ]),
);

const variables = {
  local: objectValue([["unknown", unknown]]),
  var: objectValue([["ephemeral", mark(stringValue("e"), "ephemeral")]]),
  path: fromPlain({ cwd: BASE, module: ".", root: "." }),
  terraform: fromPlain({ workspace: "default" }),
  tofu: fromPlain({ workspace: "default" }),
};

/** Evaluates an expression as a local value of a root module, while planning unless the options say otherwise. */
export function run(source: string, options = {}) {
  const parsed = parse(`locals = ${source}\n`, "case.tf");
  if (hasErrors(parsed.diagnostics)) return { value: unknownValue(), diagnostics: parsed.diagnostics, failed: true };
  const functions = createFunctions({
    baseDirectory: BASE,
    homeDirectory: "/home/user",
    files: memoryFiles({}),
    impure: "unknown",
    planTimestamp: `${new Date().toISOString().slice(0, 19)}Z`,
    ...options,
  });
  const attributes = justAttributes(parsed.value);
  const { expression } = attributes.value.get("locals");
  const { value, diagnostics } = evaluate(expression, createScope({ variables, functions }));
  // A module's references are checked before anything is evaluated, even those in the arm that is not taken.
  const undeclared = references(expression).some(
    ({ root, steps }) => !Object.hasOwn(variables, root) || !variables[root].entries.has(steps[0]?.name),
  );
  return { value, diagnostics, failed: undeclared || hasErrors(diagnostics) };
}
