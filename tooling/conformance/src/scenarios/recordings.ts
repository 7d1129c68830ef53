// What OpenTofu does in a scenario.
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { gunzipSync, gzipSync } from "node:zlib";
import { need } from "../command.js";
import { markVarying } from "../compare.js";
import { peer, peersHome } from "../paths.js";
import { gist } from "./judge.js";
import { play } from "./play.js";
import { parseScenario } from "./scenario.js";
import type { Seen } from "./verbs.js";

interface Recording {
  /** Of the scenario's text, so that an edit outdates the recording. */
  readonly hash: string;
  readonly steps: readonly Seen[];
}

const hashOf = (text: string): string => createHash("sha256").update(text).digest("hex");
const beside = (file: string): string => join(dirname(file), "recorded", `${basename(file, ".txtar")}.json.gz`);

function read(path: string, text: string): readonly Seen[] | undefined {
  if (!existsSync(path)) return undefined;
  const { hash, steps } = JSON.parse(gunzipSync(readFileSync(path)).toString()) as Recording;
  return hash === hashOf(text) ? steps : undefined;
}

/** The recording beside a scenario, unless it is missing or outdated. */
export function recorded(file: string, text: string): readonly Seen[] | undefined {
  return read(beside(file), text);
}

/** Without a recording OpenTofu plays now, and the result is kept: beside the scenario with `record`, else in the cache. */
export async function reference(file: string, text: string, record: boolean): Promise<readonly Seen[]> {
  const target = record ? beside(file) : join(peersHome, "recorded", `${hashOf(text)}.json.gz`);
  const known = recorded(file, text) ?? read(target, text);
  if (known) return known;
  const recording: Recording = { hash: hashOf(text), steps: await playTwice(text) };
  mkdirSync(dirname(target), { recursive: true });
  writeFileSync(target, gzipSync(JSON.stringify(recording), { level: 9 }));
  return recording.steps;
}

/** The second run shows which values vary. */
async function playTwice(text: string): Promise<Seen[]> {
  const scenario = parseScenario(text);
  const first = await play(scenario, peer("tofu"));
  for (const { step, seen, output } of first) {
    need(step.fails === Boolean(seen.exit), `with OpenTofu, "${step.line}" exits ${seen.exit}\n${gist(output)}`);
  }
  const second = await play(scenario, peer("tofu"));
  return first.map(({ step, seen }, i) => markVarying(seen, second[i]?.seen, `"${step.line}" `) as Seen);
}
