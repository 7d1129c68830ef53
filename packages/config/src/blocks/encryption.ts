import { bodyContent, type Block, type BodySchema } from "@yuba/hcl";
import type { Report } from "../report.js";
import { blocksOf, constantBool, schema, soleBlock } from "./reading.js";

const ENCRYPTION = schema({
  blocks: {
    key_provider: ["type", "name"],
    method: ["type", "name"],
    state: [],
    plan: [],
    remote_state_data_sources: [],
  },
});
const REMOTE = schema({ blocks: { default: [], remote_state_data_source: ["name"] } });
const TARGET = schema({ optional: ["method"], blocks: { fallback: [] } });
const ENFORCEABLE_TARGET = schema({ optional: ["method", "enforced"], blocks: { fallback: [] } });

/** Checks the block's outline. What each key provider and method takes is known only to the encryption layer. */
export function checkEncryption(block: Block, report: Report): void {
  const content = report.take(bodyContent(block.body, ENCRYPTION));
  checkTarget(soleBlock(content, "state", report), ENFORCEABLE_TARGET, report);
  checkTarget(soleBlock(content, "plan", report), ENFORCEABLE_TARGET, report);
  const named = [...blocksOf(content, "key_provider"), ...blocksOf(content, "method")];
  const remote = soleBlock(content, "remote_state_data_sources", report);
  if (remote) {
    const sources = report.take(bodyContent(remote.body, REMOTE));
    checkTarget(soleBlock(sources, "default", report), TARGET, report);
    for (const source of blocksOf(sources, "remote_state_data_source")) {
      checkTarget(source, TARGET, report);
      named.push(source);
    }
  }
  const seen = new Set<string>();
  for (const { type, labels, headerRange } of named) {
    const address = [type, ...labels].join(".");
    if (seen.has(address)) report.error(`Duplicate ${type}`, `${address} is declared twice.`, block.headerRange);
    seen.add(address);
    if (type !== "remote_state_data_source" && !labels.every((label) => /^[\w-]+$/.test(label))) {
      report.error(`Invalid ${type} name`, "Its labels may hold letters, digits, underscores and dashes.", headerRange);
    }
  }
}

function checkTarget(block: Block | undefined, expected: BodySchema, report: Report): void {
  if (!block) return;
  const content = report.take(bodyContent(block.body, expected));
  constantBool(content.attributes.get("enforced"), report);
  checkTarget(soleBlock(content, "fallback", report), TARGET, report);
}
