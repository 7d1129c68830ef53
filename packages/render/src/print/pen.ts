import type { Action } from "@yuba/plans";
import type { Diff, Edit } from "../diff/model.js";
import type { RenderOptions } from "../options.js";
import { palette, plural, type Palette } from "../text.js";

/** Where a diff is being printed, and what its surroundings have already said. */
export interface Place {
  readonly depth: number;
  /** What is unchanged is printed rather than counted. */
  readonly complete: boolean;
  /** A removed value needs no `-> null`. */
  readonly bare: boolean;
  /** The container forces a replacement, and leaves it to this value to say so. */
  readonly forced: boolean;
}

export const TOP: Place = { depth: 0, complete: false, bare: false, forced: false };

export function inside({ depth, complete, bare }: Place, changes?: Partial<Place>): Place {
  return { depth: depth + 1, complete, bare, forced: false, ...changes };
}

/** Three columns wide. */
export function actionSymbol(action: Action, { green, red, yellow, cyan }: Palette): string {
  switch (action) {
    case "no-op":
    case "open":
      return "   ";
    case "create":
      return `  ${green("+")}`;
    case "update":
      return `  ${yellow("~")}`;
    case "delete":
      return `  ${red("-")}`;
    case "forget":
      return `  ${red(".")}`;
    case "read":
      return ` ${cyan("<=")}`;
    case "delete-then-create":
      return `${red("-")}/${green("+")}`;
    case "create-then-delete":
      return `${green("+")}/${red("-")}`;
    case "forget-then-create":
      return `${red(".")}/${green("+")}`;
  }
}

/** The small marks of a diff, in one set of options. */
export class Pen {
  readonly paint: Palette;
  readonly showSensitive: boolean;
  readonly arrow: string;
  readonly #symbols: Readonly<Record<Edit, string>>;

  /** With no `symbols`, as for a state, lines have no column for them. */
  constructor({ color, showSensitive = false }: RenderOptions, symbols = true) {
    this.paint = palette(color);
    this.showSensitive = showSensitive;
    this.arrow = this.paint.yellow("->");
    const symbol = (action: Action): string => (symbols ? `${actionSymbol(action, this.paint)} ` : "");
    this.#symbols = {
      keep: symbol("no-op"),
      create: symbol("create"),
      update: symbol("update"),
      delete: symbol("delete"),
    };
  }

  /** The start of a line. */
  margin(depth: number, edit: Edit = "keep"): string {
    return "    ".repeat(depth) + this.#symbols[edit];
  }

  toNull({ edit }: Diff, { bare }: Place): string {
    return edit === "delete" && !bare ? ` ${this.paint.gray("-> null")}` : "";
  }

  forcing({ forces }: Pick<Diff, "forces">, { forced }: Place): string {
    return forces || forced ? ` ${this.paint.red("# forces replacement")}` : "";
  }

  /** A whole line, or nothing if nothing was hidden. */
  hidden(depth: number, count: number, noun: string): string {
    if (count === 0) return "";
    return `${this.margin(depth)}${this.paint.gray(`# (${plural(count, `unchanged ${noun}`)} hidden)`)}\n`;
  }
}
