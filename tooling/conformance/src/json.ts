// Reading what a CLI prints as JSON.

export type Fields = Record<string, unknown>;

/** An object or an array. */
export const isContainer = (value: unknown): value is Fields => value !== null && typeof value === "object";

export interface Diagnostic {
  readonly severity: string;
  readonly summary: string;
  readonly detail: string;
  readonly range?: { readonly filename: string; readonly start: { readonly line: number } };
}

export interface Hook {
  readonly action: string;
  readonly id_value?: string;
}

/** The parts of a `-json` message that the checks read. */
export interface Message {
  readonly type: string;
  readonly diagnostic?: Diagnostic;
  readonly hook?: Hook;
  readonly changes?: { readonly add: number };
}

/** The parts of a state file that the checks read. */
export interface State {
  readonly lineage: string;
  readonly serial: number;
  readonly outputs?: Fields;
  readonly resources?: readonly {
    readonly type: string;
    readonly name: string;
    readonly instances: readonly { readonly attributes: { readonly id: string } }[];
  }[];
}

/** The objects of a `-json` stream; other lines are skipped. */
export function jsonLines<Line = Message>(text: string): Line[] {
  return text.split("\n").flatMap((line) => {
    try {
      const value: unknown = JSON.parse(line);
      return isContainer(value) ? [value as Line] : [];
    } catch {
      return [];
    }
  });
}

/** Parses JSON, keeping numbers of more than 15 digits exact, as strings marked with `#`. */
export function parseDocument(text: string): unknown {
  const exact = text.replace(/"(?:[^"\\]|\\.)*"|-?\d[\d.]{15,}(?:[eE][-+]?\d+)?/g, (token) =>
    token.startsWith('"') ? token : `"#${token}"`,
  );
  try {
    return JSON.parse(exact);
  } catch {
    return text.trim() === "" ? null : { notJson: text.slice(0, 200) };
  }
}
