// What each step of a scenario does, and what it notes. README.md has the table.
import { existsSync, readFileSync, rmSync } from "node:fs";
import { need } from "../command.js";
import { type Diagnostic, parseDocument } from "../json.js";
import type { Outcome } from "../sandbox.js";
import { diffLines, places, splitPlan, streamMessages, textLines, tidy } from "./normalize.js";
import type { Player } from "./player.js";

/** What a user or a script could observe of one step. */
export interface Seen {
  readonly exit?: Outcome["exit"];
  readonly [aspect: string]: unknown;
}

type Verb = (player: Player, ...args: string[]) => Seen | void | Promise<Seen>;

const PLAN_FILE = "../plan.out";

async function state(player: Player): Promise<Seen> {
  return { state: tidy(await player.read("state", "pull")) };
}

async function plan(player: Player, ...flags: string[]): Promise<Seen & { diagnostics: string[] }> {
  const result = await player.machine("plan", `-out=${PLAN_FILE}`, ...flags);
  return result.exit === 0 ? { ...result, ...splitPlan(await player.read("show", "-json", PLAN_FILE)) } : result;
}

async function apply(player: Player, ...flags: string[]): Promise<Seen> {
  const planned = await plan(player, ...flags);
  if (planned.exit !== 0) return planned;
  const planOutput = player.output;
  const applyFlags = flags.filter((flag) => flag.startsWith("-parallelism="));
  const { exit, diagnostics } = await player.machine("apply", ...applyFlags, PLAN_FILE);
  player.output = planOutput + player.output;
  return { ...planned, exit, diagnostics: [...planned.diagnostics, ...diagnostics], ...(await state(player)) };
}

/** A step that runs the CLI, and notes its exit code and what `note` makes of its standard output. */
function command(words: readonly string[], note: (stdout: string) => Seen = () => ({})): Verb {
  return async (player, ...args) => {
    const { exit, stdout } = await player.cli(...words, ...args);
    return { exit, ...note(stdout) };
  };
}

function linesOf({ box }: Player, name: string): string[] | null {
  return existsSync(box.path(name)) ? readFileSync(box.path(name), "utf8").split("\n") : null;
}

/** Undoes the wrapping, framing and escaping of a message. */
const flat = (words: string): string => words.replace(/\\n|[│\s]+/g, " ").replaceAll('\\"', '"');

export const VERBS: Readonly<Record<string, Verb>> = {
  init: command(["init", "-input=false", "-no-color"]),
  validate: command(["validate", "-json"], (stdout) => {
    const report = parseDocument(stdout) as { diagnostics?: Diagnostic[] } | null;
    return { diagnostics: places(report?.diagnostics ?? []) };
  }),
  plan,
  apply,
  destroy: (player, ...flags) => apply(player, "-destroy", ...flags),
  direct: async (player, ...flags) => ({
    ...(await player.machine("apply", "-auto-approve", ...flags)),
    ...(await state(player)),
  }),
  state,
  diff: command(["plan", "-no-color", "-input=false"], (stdout) => ({ lines: diffLines(stdout) })),
  run: command([]),
  text: command([], (stdout) => ({ lines: textLines(stdout) })),
  json: command([], (stdout) => ({ json: tidy(parseDocument(stdout)) })),
  stream: command([], (stdout) => ({ messages: streamMessages(stdout) })),

  async sh(player, script) {
    const { exit, stdout, stderr } = await player.box.run("sh", ["-c", script, player.tool]);
    player.output = stdout + stderr;
    return { exit, lines: textLines(stdout) };
  },

  says: (player, text) => ({ exit: flat(player.output).includes(flat(text)) ? 0 : 1 }),
  cat: (player, name) => ({ lines: linesOf(player, name) }),
  sorted: (player, name) => ({ lines: linesOf(player, name)?.sort() ?? null }),

  use({ box, files }, layer) {
    const prefix = `@${layer}/`;
    const arriving = files.filter(([name]) => name.startsWith(prefix));
    need(arriving.length > 0, `no files under ${prefix}`);
    for (const [name, content] of arriving) box.write(name.slice(prefix.length), content);
  },

  rm({ box }, ...names) {
    for (const name of names) rmSync(box.path(name), { recursive: true, force: true });
  },

  env({ box }, assignment) {
    const [, name, value] = /^(\w+)(?:=([^]*))?$/.exec(assignment) ?? [];
    need(name, `env takes NAME or NAME=VALUE, not "${assignment}"`);
    if (value === undefined) delete box.env[name];
    else box.env[name] = value.replaceAll("$WORK", box.dir);
  },

  stdin(player, ...lines) {
    player.input = lines.map((line) => `${line}\n`).join("");
  },
};
