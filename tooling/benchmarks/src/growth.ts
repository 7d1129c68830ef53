// Times each shape at two sizes, to show whether its cost is linear.
import { parseArgs } from "node:util";
import { findTool, positiveInteger, runProgram, Sandbox, UsageError } from "@yuba/conformance";
import { timed, type Figure } from "./measure.js";
import { SHAPES, type Case } from "./shapes.js";

const FACTOR = 10;
const MOST_SECONDS = 60;

async function measure(tool: string, { before, files, run: [command, ...args], says }: Case): Promise<Figure> {
  const box = new Sandbox(Object.entries(before ?? files));
  try {
    await box.run(tool, ["init"]);
    if (before) {
      await box.run(tool, ["apply", "-auto-approve"]);
      for (const [name, content] of Object.entries(files)) box.write(name, content);
      await box.run(tool, ["init"]);
    }
    return await timed(box, tool, { command: command!, args, proof: new RegExp(says) }, MOST_SECONDS);
  } finally {
    box.remove();
  }
}

runProgram(async (args) => {
  const { values: options, positionals } = parseArgs({
    args,
    allowPositionals: true,
    options: { cli: { type: "string", default: "yuba" }, size: { type: "string", default: "1000" } },
  });
  const [tool, size] = [findTool(options.cli), positiveInteger("--size", options.size)];
  let steeper = 0;
  for (const name of positionals.length > 0 ? positionals : Object.keys(SHAPES)) {
    const shape = SHAPES[name];
    if (!shape) throw new UsageError(`There is no shape named ${name}. Use ${Object.keys(SHAPES).join(", ")}.`);
    const [small, large] = [await measure(tool, shape(size)), await measure(tool, shape(size * FACTOR))];
    const [time, memory] = [large.seconds / small.seconds, large.megabytes / small.megabytes];
    if (Math.max(time, memory) > FACTOR) steeper++;
    const figures = [small, large].map(
      ({ seconds, megabytes }) => `${seconds.toFixed(2)} s, ${megabytes.toFixed(0)} MB`,
    );
    console.log(
      [name, ...figures, `${time.toFixed(1)}× time`, `${memory.toFixed(1)}× memory`]
        .map((cell) => cell.padEnd(20))
        .join("")
        .trimEnd(),
    );
  }
  console.log(`growth: ${steeper} steeper than linear`);
  return steeper === 0;
});
