import { spanning } from "@yuba/diagnostics";
import type { Attribute } from "@yuba/hcl";
import type { Repetition } from "../model.js";
import type { Report } from "../report.js";
import { warnNotOverridden, type Reading } from "./reading.js";

/** `attributes` hold `count` and `for_each`; `enabled` comes from the `lifecycle` block. */
export function readRepetition(
  attributes: ReadonlyMap<string, Attribute>,
  enabled: Attribute | undefined,
  { report, override }: Reading,
): Repetition | undefined {
  const given = [attributes.get("count"), attributes.get("for_each"), enabled].filter((each) => each !== undefined);
  if (given.length > 1) {
    const ranges = given.map(({ nameRange }) => nameRange).sort((a, b) => a.start - b.start);
    const names = given.map(({ name }) => `"${name}"`).join(" and ");
    const detail = 'Use only one of "count", "for_each" and "enabled" to say how many instances there are.';
    report.error(`${names} cannot go together`, detail, spanning(ranges[0]!, ranges.at(-1)!));
  }
  const [chosen] = given;
  if (!chosen) return undefined;
  if (!override || chosen !== enabled)
    return { kind: chosen.name as Repetition["kind"], expression: chosen.expression };
  warnNotOverridden("enabled", chosen.nameRange, report);
  return undefined;
}

const PRECEDENCE: readonly Repetition["kind"][] = ["count", "enabled", "for_each"];

/** An override does not unset an argument of another kind, and of the two, only one counts. */
export function overrideRepetition(
  base: Repetition | undefined,
  override: Repetition | undefined,
  report: Report,
): Repetition | undefined {
  if (!base || !override || PRECEDENCE.indexOf(override.kind) <= PRECEDENCE.indexOf(base.kind)) return override ?? base;
  const detail = `The original block sets "${base.kind}", which an override file cannot turn into "${override.kind}".`;
  report.warn("Override has no effect", detail, override.expression.range);
  return base;
}
