// Keeps a mistyped flag from writing over a file that cannot be made again.
import { closeSync, openSync, readdirSync, readFileSync, readSync, realpathSync, statSync, type Stats } from "node:fs";
import { basename, dirname, join } from "node:path";
import { error, type Diagnostic } from "@yuba/diagnostics";
import type { Flag, Usage } from "./catalog/flags.js";
import type { Invocation } from "./invocation.js";

const STATE = "a state";

/** The first that matches a path says what it is. */
const NAMES: readonly (readonly [RegExp, string])[] = [
  [
    /\.terraform[\\/](terraform\.tfstate$|environment$|(modules|providers)[\\/])/i,
    'one of the files that "yuba init" keeps',
  ],
  [/\.(journal|doubts)(\.[^\\/]*)?$|\.terraform(\.d[\\/]|[\\/.])journal[\\/]/i, "a state's journal"],
  [/\.lock\.(hcl|info)$/i, "a lock file"],
  [/\.tfstate((\.\d+)?\.backup)?$/i, STATE],
  [/\.tfvars(\.json)?$/i, "a variables file"],
  [
    /\.(tf|tofu|(tf|tofu)(test|mock))(\.json)?$|\.(hcl|tfbackend|tfrc(\.json)?|terraformrc|tofurc)$/i,
    "a configuration file",
  ],
];

/** A state by this name is in use even before its first write. */
const DEFAULT_STATE = "terraform.tfstate";
const HEAD_BYTES = 1 << 16;

/** A path that cannot be looked at cannot be written either, and the write says why. */
export function attempt<T>(look: () => T): T | undefined {
  try {
    return look();
  } catch {
    return undefined;
  }
}

const realPath = (path: string): string =>
  attempt(() => realpathSync(path)) ??
  join(attempt(() => realpathSync(dirname(path))) ?? dirname(path), basename(path));
const statOf = (path: string): Stats | undefined => attempt(() => statSync(path));
const kindByName = (path: string): string | undefined => NAMES.find(([pattern]) => pattern.test(path))?.[1];

export function headOf(path: string): string {
  const [file, head] = [openSync(path, "r"), Buffer.alloc(HEAD_BYTES)];
  try {
    return head.toString("latin1", 0, readSync(file, head));
  } finally {
    closeSync(file);
  }
}

/** A state may have any name. Encrypted or not, it has a lineage. */
function holdsState(path: string): boolean {
  if (!headOf(path).includes('"lineage"')) return false;
  const { lineage } = JSON.parse(new TextDecoder().decode(readFileSync(path))) as { lineage?: unknown };
  return typeof lineage === "string";
}

/** Why a file must not be written, if there is a reason. `directory` is searched for links that lead to it. */
export function overwriteProblem(
  path: string,
  directory: string,
  writes: Flag["writes"] = "result",
): string | undefined {
  const [found, real] = [statOf(path), realPath(path)];
  if (found && !found.isFile()) return undefined;
  if (writes !== "state" && basename(real) === DEFAULT_STATE) return `it is ${STATE}`;
  if (!found || attempt(() => headOf(path).match(/^yuba-(roots-)?plan /))) return undefined;
  const links = (attempt(() => readdirSync(directory, { withFileTypes: true })) ?? [])
    .filter((entry) => entry.isSymbolicLink() && realPath(join(directory, entry.name)) === real)
    .map(({ name }) => name);
  const kind = [path, real, ...links].map(kindByName).find(Boolean) ?? (attempt(() => holdsState(path)) && STATE);
  if (kind === STATE && writes !== "result") return undefined;
  if (kind) return `it is ${kind}`;
  return found.nlink > 1 ? "it is a hard link, so another file would change with it" : undefined;
}

/** Refuses each flag that would write over a state, a configuration, or another file that the command line names. */
export function checkOutputFiles(cli: Invocation, { flags, operands = "" }: Usage): Diagnostic[] {
  const named = [
    ...flags.flatMap(({ name, value, writes }) => {
      const texts = !value?.includes("PATH") ? [] : writes ? cli.flags.all(name).slice(-1) : cli.flags.all(name);
      return texts.map((text) => ({ by: `-${name}`, text, writes }));
    }),
    ...(/PLAN|PATH/.test(operands) ? cli.operands : []).map((text) => ({ by: "an argument", text, writes: undefined })),
  ].filter(({ text, writes }) => text !== "" && !(text === "-" && writes === "backup"));

  return named.flatMap((output) => {
    const { by, text, writes } = output;
    const path = cli.path(text);
    if (!writes || statOf(path)?.isFile() === false) return [];
    const rival = named.find(
      (other) =>
        other !== output &&
        !(writes === "state" && other.by === "-state") &&
        realPath(cli.path(other.text)) === realPath(path),
    );
    const problem = overwriteProblem(path, cli.directory, writes) ?? (rival && `${rival.by} names it too`);
    return problem
      ? error(`Invalid ${by} option`, `It would overwrite ${text}, but ${problem}. Name another file.`)
      : [];
  });
}
