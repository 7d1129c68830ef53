import { dynamicType, listValue, objectType, objectValue, quoteString, stringType, stringValue } from "@yuba/values";
import { aString, define, fail, failQuoting, textOf, type Definitions } from "../define.js";

/** RFC 4180, except that blank lines are skipped and a line may end in a bare line feed. */
function readRows(source: string): string[][] {
  const text = source.replace(/\r(?=\n|$)/g, "");
  const rows: string[][] = [];
  const bare = /[^,\n"]*/y;
  let at = 0;
  const refuse = (problem: string): never =>
    fail(`the CSV is invalid on line ${text.slice(0, at).split("\n").length}: ${problem}`);

  // It would be all header, and so an empty list.
  if (text.includes("\r") && !text.includes("\n"))
    refuse("its lines end in a carriage return alone; save it with LF or CRLF line endings");

  function field(): string {
    const start = at;
    if (text[at] !== '"') {
      bare.lastIndex = at;
      bare.test(text);
      return text.slice(start, (at = bare.lastIndex));
    }
    do at = text.indexOf('"', at + 1) + 1 || ((at = start), refuse("a quoted field is never closed"));
    while (text[at] === '"');
    return text.slice(start + 1, at - 1).replaceAll('""', '"');
  }

  for (; at < text.length; at++) {
    if (text[at] === "\n") continue;
    const row = [field()];
    while (text[at] === ",") {
      at++;
      row.push(field());
    }
    if (at < text.length && text[at] !== "\n")
      refuse("a field with a quote in it must be quoted as a whole, with that quote doubled");
    if (row.length !== (rows[0] ?? row).length)
      refuse(`there are ${row.length} fields, and the header has ${rows[0]!.length}`);
    rows.push(row);
  }
  return rows;
}

export const csvFunctions: Definitions = {
  csvdecode: define({
    description: "Reads CSV with a header line as a list of objects.",
    parameters: [aString("str")],
    returnType: dynamicType,
    call([document]) {
      const [header, ...rows] = readRows(textOf(document));
      if (!header) fail("the CSV has no header line");
      const seen = new Set<string>();
      for (const name of header)
        if (seen.size === seen.add(name).size) failQuoting(`two columns are called ${quoteString(name)}`);
      const objects = rows.map((row) => objectValue(header.map((name, i) => [name, stringValue(row[i]!)])));
      return listValue(objects, objectType(header.map((name) => [name, stringType])));
    },
  }),
};
