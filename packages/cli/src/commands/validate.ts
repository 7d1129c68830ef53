import type { Outcome } from "@yuba/engine";
import { diagnosticToJson } from "@yuba/render";
import { stringifyJson } from "@yuba/values";
import { engineFor } from "../engine.js";
import { printEither } from "../files.js";
import type { Invocation } from "../invocation.js";
import { HumanView } from "../views/human.js";
import { withoutSilenced } from "../views/view.js";

export async function validate(cli: Invocation): Promise<number> {
  const [directory] = cli.operands;
  const outcome = await engineFor(cli, { configurationDirectory: directory && cli.shortPath(directory) }).validate({
    tests: !cli.flags.bool("no-tests"),
    queries: cli.flags.bool("query"),
    testDirectory: cli.flags.text("test-directory"),
  });
  return reportValidity(cli, outcome);
}

export async function reportValidity(cli: Invocation, outcome: Outcome<unknown>): Promise<number> {
  const { diagnostics } = outcome;
  const errors = diagnostics.filter(({ severity }) => severity === "error").length;
  const counts = { error_count: errors, warning_count: diagnostics.length - errors };
  await printEither(
    cli,
    () =>
      stringifyJson(
        {
          format_version: "1.0",
          valid: outcome.ok,
          ...counts,
          diagnostics: diagnostics.map((one) => ({ root: one.root, ...diagnosticToJson(one) })),
        },
        2,
      ),
    () => {
      new HumanView(cli.terminal, cli.flags).diagnostics(diagnostics);
      const warned = withoutSilenced(diagnostics, cli.flags).length > 0;
      if (outcome.ok)
        cli.terminal.print(
          `${cli.terminal.paint("green", "Success!")} The configuration is valid${warned ? ", with the warnings above" : ""}.`,
        );
    },
  );
  return outcome.ok ? 0 : 1;
}
