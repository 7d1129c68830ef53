import { readFileSync } from "node:fs";
import { parseArgs } from "node:util";
import { messageOf, positiveInteger } from "../command.js";
import { peer } from "../paths.js";
import { installPeers } from "../peers/conda.js";
import { findTool } from "../tools.js";
import { findScenarios, isBeyond, nameOf } from "./find.js";
import { checkMarks, compareSteps, type Strictness } from "./judge.js";
import { play } from "./play.js";
import { reference } from "./recordings.js";
import { parseScenario } from "./scenario.js";

interface Options extends Strictness {
  readonly interleave?: boolean;
  readonly record?: boolean;
  readonly show?: boolean;
}

/** The AWS provider is large, so it is installed only for the scenarios that name it. */
const usesAws = (file: string): boolean => /hashicorp\/aws|"aws[_"]/.test(readFileSync(file, "utf8"));

async function check(file: string, cli: string, options: Options): Promise<void> {
  const text = readFileSync(file, "utf8");
  const scenario = parseScenario(text);
  if (isBeyond(file)) return checkMarks(await play(scenario, cli));
  const expected = await reference(file, text, options.record ?? false);
  if (options.show) {
    scenario.steps.forEach(({ line }, i) => {
      console.log(
        `> ${line}\n${JSON.stringify({ ...expected[i], ...(!options.full && { full: undefined }) }, null, 2)}`,
      );
    });
  }
  if (options.record || options.show) return;
  compareSteps(expected, await play(scenario, cli, options.interleave ? peer("tofu") : undefined), options);
}

export async function scenarios(args: string[]): Promise<boolean> {
  const { values: options, positionals } = parseArgs({
    args,
    allowPositionals: true,
    options: {
      cli: { type: "string" },
      full: { type: "boolean" },
      interleave: { type: "boolean" },
      jobs: { type: "string", default: "2" },
      record: { type: "boolean" },
      show: { type: "boolean" },
      verbose: { type: "boolean" },
    },
  });
  const jobs = positiveInteger("--jobs", options.jobs);
  const cli = findTool(options.cli);
  const named = (positionals.length > 0 ? positionals : ["."]).flatMap(findScenarios);
  const asksOpenTofu = options.record || options.show || options.interleave;
  const files = named.filter((file) => !(asksOpenTofu && isBeyond(file)));
  installPeers(files.some(usesAws) ? "cloud" : "base");

  let failed = 0;
  const queue = files.values();
  const work = async (): Promise<void> => {
    for (const file of queue) {
      await check(file, cli, options).catch((error: unknown) => {
        failed++;
        console.log(`FAIL ${nameOf(file)}: ${messageOf(error)}`);
      });
    }
  };
  await Promise.all(Array.from({ length: jobs }, work));
  if (files.length < named.length)
    console.log(`left out ${named.length - files.length} in beyond/, where OpenTofu is wrong`);
  console.log(`scenarios: ${files.length - failed} passed, ${failed} failed`);
  return failed === 0 && files.length > 0;
}
