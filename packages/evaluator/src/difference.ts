import type { ValueNote } from "@yuba/diagnostics";
import { formatValue, type Expression } from "@yuba/hcl";
import { describeType, identical, isMapping, isSequence, quoteString, type Value } from "@yuba/values";
import type { Frame } from "./frame.js";

const MOST_NOTES = 20;
const LONGEST_VALUE = 200;

function brief(value: Value | undefined): string {
  if (!value) return "nothing";
  if (value.containsMarks) return "a secret";
  const text = value.whollyKnown ? formatValue(value).replace(/\n\s*/g, " ") : "a value that is not known yet";
  return text.length > LONGEST_VALUE ? `${text.slice(0, LONGEST_VALUE)}…` : text;
}

function differences(left: Value | undefined, right: Value | undefined, path: string): ValueNote[] {
  const line = (one: string, other: string): ValueNote[] => [
    { traversal: `the difference${path && ` at ${path}`}`, statement: `is ${one} on the left, ${other} on the right` },
  ];
  if (left && right && identical(left, right)) return [];
  if (!left || !right || left.marks.length + right.marks.length > 0) return line(brief(left), brief(right));
  let inner: ValueNote[];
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
  return inner.length > 0 ? inner : line(`only the type: ${describeType(left.type)}`, describeType(right.type));
}

/** Where the two sides of a false `==` differ. Nothing for any other condition. */
export async function explainInequality(frame: Frame, condition: Expression): Promise<ValueNote[]> {
  if (condition.kind === "parentheses") return explainInequality(frame, condition.inner);
  if (condition.kind !== "binary" || condition.operator !== "==") return [];
  const [left, right] = [await frame.attempt(condition.left), await frame.attempt(condition.right)];
  const notes = differences(left.value, right.value, "");
  const more = { traversal: "the other differences", statement: `number ${notes.length - MOST_NOTES}` };
  return notes.length > MOST_NOTES ? [...notes.slice(0, MOST_NOTES), more] : notes;
}
