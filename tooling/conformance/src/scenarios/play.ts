import { need } from "../command.js";
import { scrub } from "./normalize.js";
import { Player } from "./player.js";
import type { Scenario, Step } from "./scenario.js";
import { type Seen, VERBS } from "./verbs.js";

export interface Observation {
  readonly step: Step;
  readonly seen: Seen;
  readonly output: string;
}

const TAKEN_IN_TURN = new Set(["plan", "apply", "destroy", "direct"]);
const NEED_NO_INIT = new Set(["use", "env", "stdin", "rm", "sh"]);

/** One observation a step. With `other`, every second plan or apply is run by that program. */
export async function play({ steps, files }: Scenario, tool: string, other?: string): Promise<Observation[]> {
  const player = new Player(files, tool);
  const autoInit = !steps.some(({ verb }) => verb === "init");
  const observations: Observation[] = [];
  let initialised = false;
  let turn = 0;
  try {
    for (const step of steps) {
      const act = Object.hasOwn(VERBS, step.verb) && VERBS[step.verb];
      need(act, `unknown step "${step.verb}"`);
      if (step.verb === "use") initialised = false;
      if (autoInit && !initialised && !NEED_NO_INIT.has(step.verb)) {
        await player.box.run(tool, ["init", "-input=false", "-no-color"]);
        initialised = true;
      }
      player.tool = other && TAKEN_IN_TURN.has(step.verb) && turn++ % 2 === 1 ? other : tool;
      const seen = (await act(player, ...step.args)) ?? {};
      observations.push({ step, seen: scrub(seen, player.box.root), output: player.output });
    }
  } finally {
    player.box.remove();
  }
  return observations;
}
