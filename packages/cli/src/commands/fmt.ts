import { existsSync, readdirSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { diagnosticsOf, error, hasErrors, type Diagnostic } from "@yuba/diagnostics";
import { decodeText, encodeText, format } from "@yuba/hcl";
import { compareStrings } from "@yuba/values";
import { fileError, readNamed } from "../files.js";
import type { Invocation } from "../invocation.js";

const FORMATTED = /\.(tf|tofu|tfvars|tftest\.hcl|tofutest\.hcl)$/;
/** Hidden files, and what editors leave behind. */
const IGNORED = /^\.|~$|^#.*#$/;

function filesIn(cli: Invocation, directory: string): string[] {
  const entries = readdirSync(cli.path(directory), { withFileTypes: true }).filter(({ name }) => !IGNORED.test(name));
  return entries
    .sort((a, b) => compareStrings(a.name, b.name))
    .flatMap((entry) => {
      const path = join(directory, entry.name);
      if (entry.isDirectory()) return cli.flags.bool("recursive") ? filesIn(cli, path) : [];
      return FORMATTED.test(entry.name) ? path : [];
    });
}

async function unifiedDiff(name: string, before: string, after: string): Promise<string> {
  const { structuredPatch } = await import("diff");
  const span = (start: number, count: number): string =>
    count === 1 ? `${start}` : `${count === 0 ? start - 1 : start},${count}`;
  const hunks = structuredPatch(name, name, before, after, undefined, undefined, { context: 3 }).hunks.map(
    ({ oldStart, oldLines, newStart, newLines, lines }) =>
      `@@ -${span(oldStart, oldLines)} +${span(newStart, newLines)} @@\n${lines.join("\n")}\n`,
  );
  return `--- old/${name}\n+++ new/${name}\n${hunks.join("")}`;
}

class Formatter {
  readonly diagnostics: Diagnostic[] = [];
  untidy = false;
  readonly #cli: Invocation;
  readonly #list: boolean;
  readonly #write: boolean;

  constructor(cli: Invocation, piped: boolean) {
    this.#cli = cli;
    this.#list = !piped && cli.flags.bool("list", true);
    this.#write = !piped && cli.flags.bool("write", true) && !cli.flags.bool("check");
  }

  async path(given: string): Promise<void> {
    const name = this.#cli.shortPath(given);
    const found = statSync(this.#cli.path(name));
    if (!found.isDirectory() && !FORMATTED.test(name)) {
      this.diagnostics.push(error("Unsupported file", `${given} is not a .tf, .tofu, .tfvars or test file.`));
      return;
    }
    for (const file of found.isDirectory() ? filesIn(this.#cli, name) : [name]) {
      await this.guard(() => this.text(file, readNamed(this.#cli, file, "file")));
    }
  }

  /** One file's trouble does not keep the others from being formatted. */
  async guard(work: () => Promise<void>): Promise<void> {
    try {
      await work();
    } catch (thrown) {
      this.diagnostics.push(...diagnosticsOf(thrown));
    }
  }

  async text(name: string, bytes: Uint8Array): Promise<void> {
    const { terminal, flags } = this.#cli;
    const decoded = decodeText(bytes, name);
    const { value: text, diagnostics } = hasErrors(decoded.diagnostics) ? decoded : format(decoded.value, name);
    this.diagnostics.push(...diagnostics);
    if (hasErrors(diagnostics)) return;
    const formatted = encodeText(text);
    if (!this.#list && !this.#write && !flags.bool("diff") && !flags.bool("check"))
      terminal.writeBytes(encodeText(text.replace(/\n?$/, "\n")));
    if (Buffer.compare(formatted, bytes) === 0) return;
    this.untidy = true;
    if (this.#list) terminal.print(name);
    if (flags.bool("diff") && (this.#list || !flags.bool("check")))
      terminal.write(await unifiedDiff(name, decoded.value, text));
    if (this.#write) this.#rewrite(name, formatted, bytes);
  }

  #rewrite(name: string, after: Uint8Array, before: Uint8Array): void {
    const path = this.#cli.path(name);
    try {
      writeFileSync(path, after);
    } catch (thrown) {
      // The old text fitted on the disk, and may be the only copy.
      if ((thrown as NodeJS.ErrnoException).code === "ENOSPC") writeFileSync(path, before);
      throw fileError("Cannot write the file", name, thrown);
    }
  }
}

export async function fmt(cli: Invocation): Promise<number> {
  const piped = cli.operands[0] === "-";
  const formatter = new Formatter(cli, piped);
  if (piped) await formatter.text("<stdin>", await cli.terminal.input.rest());
  for (const path of piped ? [] : cli.operands.length > 0 ? cli.operands : ["."]) {
    if (!existsSync(cli.path(path))) {
      formatter.diagnostics.push(error("No such file or directory", `There is nothing at ${path}.`));
      break;
    }
    await formatter.guard(() => formatter.path(path));
  }
  cli.view.diagnostics(formatter.diagnostics);
  return hasErrors(formatter.diagnostics) ? 2 : formatter.untidy && cli.flags.bool("check") ? 3 : 0;
}
