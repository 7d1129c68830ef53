import { didYouMean, formatRange, hasErrors, type Diagnostic } from "@yuba/diagnostics";
import {
  FunctionError,
  evaluate,
  isIdentifier,
  parseTemplate,
  references,
  type Expression,
  type FunctionDefinition,
  type Reference,
  type Scope,
} from "@yuba/hcl";
import { dynamicType, isMapping, quoteString, stringValue, withMarks, type Value } from "@yuba/values";
import { Cache } from "./cache.js";
import {
  aString,
  aValue,
  define,
  fail,
  failQuoting,
  marksFrom,
  textOf,
  type Arguments,
  type Definitions,
} from "./define.js";
import type { FileReader } from "./files/reader.js";
import { readingFiles } from "./files/settled.js";
import { MAX_TEMPLATE_DEPTH } from "./limits.js";

interface Template {
  readonly expression: Expression;
  readonly references: readonly Reference[];
}

const TOO_DEEP = `templates call each other more than ${MAX_TEMPLATE_DEPTH} deep; does one include itself without end?`;

/** A template's own errors point into it, so they are passed on only if its text is no secret. */
function refuse(problem: string, diagnostics: readonly Diagnostic[], args: readonly Value[]): never {
  if (args.some(({ marks }) => marks.includes("sensitive") || marks.includes("ephemeral"))) {
    fail(`${problem}; the details are withheld because an argument is secret`);
  }
  throw new FunctionError(problem, { diagnostics });
}

export function templateFunctions(
  reader: FileReader,
  functions: Pick<Scope, "function" | "functionNames">,
): Definitions {
  const templates = new Cache<Template>();
  const validNames = new Cache<boolean>();
  let depth = 0;
  let overflowed = false;
  let variations = 0;

  function findFunction(name: string): FunctionDefinition | undefined {
    const found = functions.function(name);
    if (found && !found.pure && !found.settled) variations++;
    return found;
  }

  function compile(text: string, filename: string, source: Value): Template {
    const { value, diagnostics } = parseTemplate(stringValue(text).value, filename);
    if (hasErrors(diagnostics)) refuse("the template has a syntax error", diagnostics, [source]);
    return { expression: value, references: references(value) };
  }

  function render(text: string, filename: string, args: Arguments): Value {
    const [source, variables] = args;
    const template = templates.get(`${filename}\0${text}`, () => compile(text, filename, source));
    if (!isMapping(variables)) fail("must be a map or an object", 1);
    const { entries, marks } = variables;
    for (const name of entries.keys()) {
      if (!validNames.get(name, () => isIdentifier(name)))
        failQuoting(`${quoteString(name)} cannot be the name of a variable`, 1);
    }
    for (const { root, range } of template.references) {
      if (entries.has(root)) continue;
      failQuoting(
        `it has no ${quoteString(root)}, which the template uses at ${formatRange(range)}.${didYouMean(root, entries.keys())}`.replace(
          /\.$/,
          "",
        ),
        1,
      );
    }
    overflowed = depth >= MAX_TEMPLATE_DEPTH || (overflowed && depth > 0);
    if (overflowed) fail(TOO_DEEP);
    depth++;
    try {
      const variable = (name: string): Value | undefined => entries.get(name) && withMarks(entries.get(name)!, marks);
      const { value, diagnostics } = evaluate(template.expression, { ...functions, function: findFunction, variable });
      // One short message stands for the whole chain, and `try` on the way cannot make it run again.
      if (overflowed) fail(TOO_DEEP);
      if (hasErrors(diagnostics)) refuse("the template has an error", diagnostics, args);
      return marksFrom(args, value);
    } finally {
      depth--;
    }
  }

  const definition = (
    description: string,
    source: string,
    variables: ReturnType<typeof aValue>,
    call: (args: Arguments) => Value,
  ): FunctionDefinition =>
    readingFiles(
      define({
        description,
        parameters: [aString(source, "marked"), variables],
        returnType: dynamicType,
        nullable: true,
        call,
      }),
      () => variations,
    );

  return {
    templatefile: definition(
      "Renders the template in a file with the given variables.",
      "path",
      aValue("vars"),
      (args) => render(reader.text(textOf(args[0])).value, textOf(args[0]), args),
    ),
    templatestring: definition(
      "Renders the template in a string with the given variables.",
      "data",
      aValue("vars", "marked"),
      (args) => render(textOf(args[0]), "<template>", args),
    ),
  };
}
