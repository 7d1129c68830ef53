import { formatValue, type Expression } from "@yuba/hcl";
import { describeType, identical, isMapping, isSequence, quoteString, type Value } from "@yuba/values";
import type { Frame } from "./frame.js";

const MOST_LINES = 20;
const LONGEST_VALUE = 200;

function brief(value: Value | undefined): string {
  if (!value) return "nothing";
  if (value.containsMarks) return "a secret";
  const text = value.whollyKnown ? formatValue(value).replace(/\n\s*/g, " ") : "a value that is not known yet";
  return text.length > LONGEST_VALUE ? `${text.slice(0, LONGEST_VALUE)}…` : text;
}

function differences(left: Value | undefined, right: Value | undefined, path: string): string[] {
  const line = (one: string, other: string): string[] => [
    `  ${path && `${path}: `}${one} on the left, ${other} on the right`,
  ];
  if (left && right && identical(left, right)) return [];
  if (!left || !right || left.marks.length + right.marks.length > 0) return line(brief(left), brief(right));
  let inner: string[];
  if (isMapping(left) && isMapping(right)) {
    const keys = [...new Set([...left.entries.keys(), ...right.entries.keys()])];
    inner = keys.flatMap((key) =>
      differences(left.entries.get(key), right.entries.get(key), `${path}[${quoteString(key)}]`),
    );
  } else if (isSequence(left) && isSequence(right)) {
    const longer = left.items.length > right.items.length ? left : right;
    inner = longer.items.flatMap((_, at) => differences(left.items[at], right.items[at], `${path}[${at}]`));
  } else return line(brief(left), brief(right));
  // A list and a tuple are never equal, whatever they hold.
  return inner.length > 0 ? inner : line(`the same elements, but ${describeType(left.type)}`, describeType(right.type));
}

/** Where the two sides of a false `==` differ. Nothing for any other condition. */
export async function explainInequality(frame: Frame, condition: Expression): Promise<string | undefined> {
  if (condition.kind === "parentheses") return explainInequality(frame, condition.inner);
  if (condition.kind !== "binary" || condition.operator !== "==") return undefined;
  const [left, right] = [await frame.attempt(condition.left), await frame.attempt(condition.right)];
  const lines = differences(left.value, right.value, "");
  const more = lines.length > MOST_LINES ? [`  and ${lines.length - MOST_LINES} more`] : [];
  return lines.length > 0 ? ["The two sides differ:", ...lines.slice(0, MOST_LINES), ...more].join("\n") : undefined;
}
