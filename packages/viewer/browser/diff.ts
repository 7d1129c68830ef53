import { html } from "./dom.js";

// The renderer spells out any escape character in users' text, so these codes are its own.
// eslint-disable-next-line no-control-regex
const CODE = /\x1b\[(\d+)m/g;

const STYLES: Readonly<Record<string, string>> = {
  1: "bold",
  31: "delete",
  32: "create",
  33: "update",
  36: "read",
  90: "faint",
};

export const uncolored = (line: string): string => line.replace(CODE, "");

export function diffView(lines: readonly string[]): HTMLElement {
  return html("pre", { class: "diff", tabindex: 0, "aria-label": "Diff" }, [html("code", {}, lines.map(lineView))]);
}

function lineView(line: string): HTMLElement {
  const parts = line.split(CODE);
  let styles: string[] = [];
  const spans = parts.map((part, at) => {
    if (at % 2 === 0) return part && html("span", { class: styles.join(" ") }, [part]);
    styles = part === "0" ? [] : [...styles, STYLES[part] ?? ""];
    return undefined;
  });
  const [margin = "", code = "", symbol = ""] = parts;
  const isEdit = /^ {4,}$/.test(margin) && /^[-+~]$/.test(symbol);
  return html("span", { class: isEdit ? `line edit-${STYLES[code]}` : "line" }, [...spans, "\n"]);
}
