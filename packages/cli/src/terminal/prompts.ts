import type { Invocation } from "../invocation.js";

export interface Question {
  readonly title: string;
  readonly detail?: string;
  readonly secret?: boolean;
}

/** Nothing if the input has ended or the run was interrupted. */
export async function ask(
  { terminal, io }: Invocation,
  { title, detail, secret }: Question,
): Promise<string | undefined> {
  terminal.setFooter(undefined);
  const indented = detail ? `${detail.trimEnd().replace(/^(?=.)/gm, "  ")}\n\n` : "";
  terminal.write(`${terminal.paint("bold", title)}\n${indented}  ${terminal.paint("bold", "Enter a value:")} `);
  terminal.flush();
  const answer = await (secret ? terminal.input.secretLine(io.interrupt) : terminal.input.line(io.interrupt));
  terminal.print();
  return answer?.trimEnd();
}

export async function confirm(cli: Invocation, title: string, detail: string): Promise<boolean> {
  cli.terminal.print();
  return (await ask(cli, { title, detail: `${detail}\nOnly 'yes' goes ahead.` })) === "yes";
}
