import { didYouMean, DiagnosticError, error, warning } from "@yuba/diagnostics";
import { renderOutputs, renderValue } from "@yuba/render";
import { compareStrings, convert, describeType, encodeJson, stringifyJson, stringType, type Value } from "@yuba/values";
import { engineFor } from "../engine.js";
import { printEither } from "../files.js";
import type { Invocation } from "../invocation.js";
import { renderOptions } from "../views/human.js";
import { outputJson } from "../views/json-shapes.js";

function rawText(name: string, value: Value): string {
  const converted = convert(value, stringType);
  if (converted.ok && converted.value.kind === "string") return converted.value.value;
  const what = value.kind === "null" ? "null" : describeType(value.type);
  throw new DiagnosticError(
    error(
      "Output cannot be printed raw",
      `-raw prints only a string, a number or a bool, and "${name}" is ${what}. Use -json instead.`,
    ),
  );
}

export async function output(cli: Invocation): Promise<void> {
  const { flags, terminal } = cli;
  const [name] = cli.operands;
  if (flags.bool("raw") && flags.bool("json")) cli.misuse("Conflicting flags", "-raw cannot be used with -json.");
  if (flags.bool("raw") && !name) cli.misuse("Missing output name", "-raw prints one output, so give its name.");
  const stored = cli.need(await engineFor(cli).readState())?.state.outputs ?? [];
  const outputs = new Map([...stored].sort(([a], [b]) => compareStrings(a, b)));
  const named = (wanted: string): Value => {
    const found = outputs.get(wanted);
    if (found) return found.value;
    throw new DiagnosticError(
      error(
        `Output "${wanted}" not found`,
        `The state has no such output.${didYouMean(wanted, outputs.keys()) || " If it is new in the configuration, apply first."}`,
      ),
    );
  };
  await printEither(
    cli,
    () =>
      name
        ? encodeJson(named(name), named(name).type)
        : stringifyJson(new Map(Array.from(outputs, ([key, one]) => [key, outputJson(one, true)])), 2),
    () => {
      if (name && flags.bool("raw")) terminal.write(rawText(name, named(name)));
      else if (outputs.size === 0)
        cli.view.diagnostics([
          warning("No outputs", 'The state holds no outputs. Declare one with an "output" block, and apply.'),
        ]);
      else if (!name) terminal.print(renderOutputs(outputs, renderOptions(terminal, flags)).trimEnd());
      else terminal.print(renderValue(named(name)));
    },
  );
}
