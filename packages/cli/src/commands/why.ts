import { formatAddress } from "@yuba/addresses";
import type { Cause } from "@yuba/engine";
import { printable } from "@yuba/render";
import { engineFor } from "../engine.js";
import { printEither, readNamed } from "../files.js";
import type { Invocation } from "../invocation.js";
import { planOptions } from "./plan.js";

function lines({ text, location, because }: Cause, first = "", rest = ""): string[] {
  const place = location ? `  (${location.filename}:${location.line})` : "";
  return [
    `${first}${text}${place}`,
    ...because.flatMap((cause, at) =>
      at === because.length - 1 ? lines(cause, `${rest}└─ `, `${rest}   `) : lines(cause, `${rest}├─ `, `${rest}│  `),
    ),
  ];
}

export async function why(cli: Invocation): Promise<void> {
  const [address, file] = cli.operands as [string, string?];
  const engine = engineFor(cli);
  const proposal = cli.need(
    file ? await engine.loadPlan(readNamed(cli, file, "plan"), file) : await engine.plan(planOptions(cli)),
  );
  const causes = await proposal.why(address);
  await printEither(
    cli,
    () =>
      JSON.stringify({ format_version: "1.0", changes: causes, in_doubt: proposal.plan.inDoubt?.map(formatAddress) }),
    () => cli.terminal.print(printable(causes.map((cause) => lines(cause).join("\n")).join("\n\n"))),
  );
}
