import { formatAddress } from "@yuba/addresses";
import type { Cause } from "@yuba/engine";
import { printable } from "@yuba/render";
import { printEither } from "../files.js";
import type { Invocation } from "../invocation.js";
import { savedOrNew } from "./plan.js";

type Chain = Cause & { readonly root?: string };

function lines({ text, location, because, root }: Chain, first = "", rest = "", above?: string): string[] {
  const place = location ? `  (${location.filename}:${location.line})` : "";
  return [
    `${first}${root === above ? "" : `${root}: `}${text}${place}`,
    ...because.flatMap((cause, at) =>
      at === because.length - 1
        ? lines(cause, `${rest}└─ `, `${rest}   `, root)
        : lines(cause, `${rest}├─ `, `${rest}│  `, root),
    ),
  ];
}

export async function why(cli: Invocation): Promise<void> {
  const [address, file] = cli.operands as [string, string?];
  const proposal = await savedOrNew(cli, file);
  await printCauses(cli, await proposal.why(address), proposal.plan.inDoubt?.map(formatAddress));
}

export async function printCauses(
  cli: Invocation,
  causes: readonly Chain[],
  inDoubt?: readonly string[],
): Promise<void> {
  await printEither(
    cli,
    () => JSON.stringify({ format_version: "1.0", changes: causes, in_doubt: inDoubt }),
    () => cli.terminal.print(printable(causes.map((cause) => lines(cause).join("\n")).join("\n\n"))),
  );
}
