// The commands that do the same in each root, whatever it reads.
import { DiagnosticError, error } from "@yuba/diagnostics";
import { printable, renderOutputs } from "@yuba/render";
import { compareStrings, stringifyJson } from "@yuba/values";
import { concludeInit, initOptions, narrateInit } from "../commands/init.js";
import { reportValidity } from "../commands/validate.js";
import { printEither } from "../files.js";
import type { Invocation } from "../invocation.js";
import { renderOptions } from "../views/human.js";
import { outputJson } from "../views/json-shapes.js";
import { rootsFor } from "./roots.js";

export async function init(cli: Invocation): Promise<void> {
  const roots = rootsFor(cli, (told) => {
    if (told.type === "root-started") cli.view.note(`\nRoot ${printable(told.root)}`, "green");
    if (told.type === "engine") narrateInit(cli, told.event);
  });
  cli.need(await roots.init(initOptions(cli)));
  concludeInit(cli);
}

export async function validate(cli: Invocation): Promise<number> {
  if (cli.operands.length > 0)
    cli.misuse("Conflicting flags", "Name the roots to check with -root, not with an argument.");
  const options = { tests: !cli.flags.bool("no-tests"), testDirectory: cli.flags.text("test-directory") };
  return reportValidity(cli, await rootsFor(cli).validate(options));
}

/** With a name, only the outputs that have it. */
export async function output(cli: Invocation): Promise<void> {
  const { flags, terminal } = cli;
  const [wanted] = cli.operands;
  const roots = Array.from(cli.need(await rootsFor(cli).readStates()), ([root, snapshot]) => {
    const outputs = [...(snapshot?.state.outputs ?? [])].filter(([name]) => (wanted ?? name) === name);
    return [root, outputs.sort(([a], [b]) => compareStrings(a, b))] as const;
  });
  const having = roots.filter(([, outputs]) => outputs.length > 0);
  if (wanted !== undefined && having.length === 0)
    throw new DiagnosticError(error(`Output "${wanted}" not found`, "No root's state has such an output."));
  await printEither(
    cli,
    () =>
      stringifyJson(
        new Map(
          roots.map(([root, outputs]) => [root, new Map(outputs.map(([name, one]) => [name, outputJson(one, true)]))]),
        ),
        2,
      ),
    () => {
      const texts = having.map(
        ([root, outputs]) =>
          `${terminal.paint("bold", `Root ${printable(root)}`)}\n${renderOutputs(new Map(outputs), renderOptions(terminal, flags))}`,
      );
      terminal.print(texts.join("\n").trimEnd() || "No root has outputs.");
    },
  );
}
