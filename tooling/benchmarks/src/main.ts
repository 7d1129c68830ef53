import { parseArgs } from "node:util";
import { findTool, installPeers, positiveInteger, runProgram, UsageError } from "@yuba/conformance";
import { measure, timedCallsAlone, type Pass } from "./measure.js";
import { cells, headings, isShort, markdownTable, type Row, summarize } from "./report.js";
import { type Workload, WORKLOADS } from "./workloads.js";

function findWorkload(name: string): [string, Workload] {
  const found = Object.entries(WORKLOADS).find(([known]) => known === name);
  if (!found) throw new UsageError(`There is no workload named ${name}. Use ${Object.keys(WORKLOADS).join(", ")}.`);
  return found;
}

const printLine = (line: readonly string[]): void =>
  console.log(
    line
      .map((cell) => cell.padEnd(18))
      .join(" ")
      .trimEnd(),
  );

runProgram(async (args) => {
  const { values: options, positionals } = parseArgs({
    args,
    allowPositionals: true,
    options: {
      cli: { type: "string", default: "yuba" },
      peers: { type: "string", default: "tofu,terraform" },
      runs: { type: "string", default: "3" },
      scale: { type: "string", default: "1" },
      timeout: { type: "string", default: "600" },
    },
  });
  const runs = positiveInteger("--runs", options.runs);
  const scale = positiveInteger("--scale", options.scale);
  const timeout = positiveInteger("--timeout", options.timeout);
  const names = [options.cli, ...options.peers.split(",").filter(Boolean)];
  const tools = names.map((name) => findTool(name));
  const workloads = positionals.length > 0 ? positionals.map(findWorkload) : Object.entries(WORKLOADS);
  for (const [, { peers }] of workloads) installPeers(peers);

  const rows: Row[] = [];
  printLine(headings(names));
  for (const [name, workload] of workloads) {
    const size = workload.fixed ? workload.size : workload.size * scale;
    const samples = tools.map((tool) => ({ tool, passes: [] as Pass[] }));
    const floors: Pass[] = [];
    // The tools take turns, so that a slow spell of the machine falls on all of them.
    for (let run = 0; run < runs; run++) {
      for (const { tool, passes } of samples) passes.push(await measure(tool, workload, size, timeout));
      if (tools.length > 1) floors.push(await measure(findTool(), workload, size, timeout, timedCallsAlone));
    }
    for (const row of summarize(
      name,
      workload,
      samples.map(({ passes }) => passes),
      floors,
    )) {
      rows.push(row);
      printLine(cells(row));
    }
  }
  console.log(`\n${markdownTable(names, rows)}\n`);
  const short = rows.filter(isShort).length;
  if (tools.length > 1) console.log(`bench: ${rows.length - short} goals met, ${short} short`);
  return short === 0;
});
