import type { Inspector } from "@yuba/engine";
import { isIdentifier } from "@yuba/hcl";
import { isMapping } from "@yuba/values";

/** The ways to finish the name at the end of a line, and that name as far as it goes. */
export async function completions({ names, evaluate }: Inspector, line: string): Promise<[string[], string]> {
  const [typed] = /(?:[\p{L}\p{N}_.-]|(?<=[\w\]])\[(?:\d+|"[^"]*")\])*$/u.exec(line)!;
  const starts = names.filter((name) => name.startsWith(typed)).sort();
  const owner = typed.slice(0, Math.max(0, typed.lastIndexOf(".")));
  if (starts.length > 0 || !owner) return [starts, typed];
  const { value } = await evaluate(owner);
  // The keys of a sensitive map are part of the secret.
  const members = value && isMapping(value) && value.marks.length === 0 ? [...value.entries.keys()] : [];
  return [
    members
      .filter((key) => isIdentifier(key))
      .map((key) => `${owner}.${key}`)
      .filter((name) => name.startsWith(typed)),
    typed,
  ];
}
