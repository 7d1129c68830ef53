import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { Engine } from "@yuba/engine";
import { defineProvider, t } from "@yuba/provider-sdk";
import { runTests } from "../src/index.js";

const roots = [];
afterAll(() => roots.forEach((root) => rmSync(root, { recursive: true, force: true })));

export function folder(files) {
  const directory = mkdtempSync(join(tmpdir(), "yuba-testing-"));
  roots.push(directory);
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(directory, name)), { recursive: true });
    writeFileSync(join(directory, name), content);
  }
  return directory;
}

/** Runs tests against a provider that logs what really happens. `before` hears of each call first, and may throw. */
export async function tested(where, { before = async (_call) => {}, variables = {}, ...options } = {}) {
  const calls = [];
  const call = async (text) => {
    await before(text);
    calls.push(text);
  };
  const provider = defineProvider({
    settings: { prefix: t.string().optional() },
    configure: ({ prefix }) => prefix ?? "",
  }).resource("shelf_book", {
    attributes: { title: t.string().forcesReplacement(), id: t.string().computed({ stable: true }) },
    async create({ title }, { client: prefix }) {
      await call(`create ${prefix}${title}`);
      return { id: `real-${title}` };
    },
    read: (book) => book,
    delete: ({ title }) => call(`delete ${title}`),
  });
  const engine = new Engine({
    ...(typeof where === "string" ? { directory: where } : { files: where }),
    variables,
    providers: { "hashicorp/shelf": provider.factory },
  });
  const outcome = await runTests(engine, options);
  const runs = outcome.value?.files.flatMap((file) => file.runs) ?? [];
  return {
    ...outcome,
    calls,
    runs,
    statuses: runs.map(({ status }) => status).join(" "),
    summaries: runs.flatMap(({ diagnostics }) => diagnostics.map(({ summary }) => summary)),
    cleanups: outcome.value?.files.flatMap((file) => file.cleanups),
  };
}

export const BOOK = `
variable "title" {
  default = "a"
  validation {
    condition     = var.title != ""
    error_message = "It is empty."
  }
}
resource "shelf_book" "it" { title = var.title }
output "id" { value = shelf_book.it.id }
`;

export const run = (name, ...lines) => `run "${name}" {\n${lines.join("\n")}\n}\n`;
export const holds = (condition, message = '"no"') =>
  `assert {\ncondition = ${condition}\nerror_message = ${message}\n}`;
