import { once } from "node:events";
import { basename } from "node:path";
import { printable } from "@yuba/render";
import { renderPage, servePage } from "@yuba/viewer";
import { writePrivate } from "../files.js";
import type { Invocation } from "../invocation.js";
import { savedOrNew } from "./plan.js";

export function view(cli: Invocation): Promise<void> {
  const [file] = cli.operands;
  return present(cli, async (title) => renderPage(await savedOrNew(cli, file), { title }));
}

/** Writes a page to a file, or serves it. */
export async function present(cli: Invocation, render: (title: string) => Promise<string>): Promise<void> {
  const [file] = cli.operands;
  const [out, port] = [cli.flags.text("out"), cli.flags.integer("port")];
  if (out && port !== undefined)
    cli.misuse("Conflicting flags", "Use -out to write the page or -port to serve it, not both.");
  const page = await render(file ? basename(file) : `Plan for ${basename(cli.directory)}`);
  if (out) {
    writePrivate(cli, out, "page", page);
    cli.terminal.print(`Wrote the page to ${printable(out)}.`);
    return;
  }
  const served = await servePage(page, { port });
  const interrupt = cli.takeSignal() ?? new AbortController().signal;
  cli.terminal.print(`Review the plan at ${served.url}\nPress Ctrl-C to stop.`);
  if (!interrupt.aborted) await once(interrupt, "abort");
  await served.close();
}
