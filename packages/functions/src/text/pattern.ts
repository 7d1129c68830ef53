import type { RE2JS } from "re2js";
import { failQuoting } from "../define.js";
import { nativePattern, type NativePattern } from "./native-pattern.js";

export interface Match {
  readonly start: number;
  readonly end: number;
  /** The whole match, then each group; nothing for a group that took no part. */
  readonly groups: readonly (string | undefined)[];
}

/** A regular expression in RE2's syntax, which takes time in proportion to the text. */
export class Pattern {
  /** One for each group; empty if it has no name. */
  readonly names: readonly string[];
  readonly #source: string;
  readonly #native: NativePattern | undefined;
  #linear: RE2JS | undefined;

  /** `argument` is the one to blame if the pattern is invalid. */
  constructor(source: string, argument: number) {
    this.#source = source;
    this.#native = nativePattern(source);
    try {
      this.names = this.#native?.names ?? namesOf(this.#compiled());
    } catch (error) {
      if (!(error instanceof (require("re2js") as typeof import("re2js")).RE2JSException)) throw error;
      failQuoting(
        `the regular expression is invalid: ${error.message.replace("error parsing regexp: ", "")}`,
        argument,
      );
    }
  }

  #compiled(): RE2JS {
    return (this.#linear ??= (require("re2js") as typeof import("re2js")).RE2JS.compile(this.#source));
  }

  find(text: string, from = 0): Match | undefined {
    if (this.#native && text.length <= this.#native.longestText) {
      const { expression } = this.#native;
      expression.lastIndex = from;
      const groups = expression.exec(text);
      return groups ? { start: groups.index, end: expression.lastIndex, groups } : undefined;
    }
    const matcher = this.#compiled().matcher(text);
    if (!matcher.find(from)) return undefined;
    const groups = Array.from({ length: this.names.length + 1 }, (_, i) => matcher.group(i) ?? undefined);
    return { start: matcher.start(), end: matcher.end(), groups };
  }

  /** Unlike in JavaScript, an empty match right after another match does not count. */
  findAll(text: string): Match[] {
    const matches: Match[] = [];
    for (let from = 0; from <= text.length;) {
      const match = this.find(text, from);
      if (!match) break;
      if (match.end !== matches.at(-1)?.end) matches.push(match);
      from = match.end > match.start ? match.end : match.end + ((text.codePointAt(match.end) ?? 0) > 0xffff ? 2 : 1);
    }
    return matches;
  }
}

function namesOf(compiled: RE2JS): string[] {
  const names = new Array<string>(compiled.groupCount()).fill("");
  for (const [name, group] of Object.entries(compiled.namedGroups())) names[group - 1] = name;
  return names;
}
