import { DiagnosticError, SourceFile, error, formatRange, hasErrors, locate, suggest, warning } from "../src/index.js";

const rangeOf = (text, part) => {
  const start = text.indexOf(part);
  return { file: new SourceFile("main.tf", text), start, end: start + part.length };
};

test.each([
  ["a = 1", "1", "main.tf:1,5-6"],
  ["a = 1\r\nb = 2\r\n", "b", "main.tf:2,1-2"],
  ["a = [\n  1,\n]", "[\n  1,\n]", "main.tf:1,5-3,2"],
  ['"e\u0301😀" x', "x", "main.tf:1,6-7"],
])("in %j, %j is at %s", (text, part, place) => expect(formatRange(rangeOf(text, part))).toBe(place));

test("a position's byte counts UTF-8", () => expect(locate(rangeOf("é\n😀x", "x")).start.byte).toBe(7));

test("a serialised range does not hold the file's text", () => {
  expect(JSON.stringify(rangeOf('password = "secret"', "password"))).not.toContain("secret");
});

test.each([
  ["lenght", "length"],
  ["Upper", "upper"],
  ["xy", undefined],
  ["something", undefined],
])("%s suggests %p", (given, meant) => expect(suggest(given, ["length", "upper", "ab"])).toBe(meant));

test("warnings alone are not errors", () => {
  expect(hasErrors([warning("Old", "")])).toBe(false);
  expect(hasErrors([warning("Old", ""), error("Wrong", "")])).toBe(true);
});

test("a thrown diagnostic names its place", () => {
  expect(new DiagnosticError(error("Wrong", "Mend it.", rangeOf("a", "a"))).message).toBe(
    "main.tf:1,1-2: Wrong: Mend it.",
  );
});
