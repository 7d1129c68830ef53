import { join } from "node:path";
import ts from "typescript";

it("infers handlers' types from the schema", () => {
  const options = {
    strict: true,
    noEmit: true,
    skipLibCheck: true,
    types: ["node"],
    target: ts.ScriptTarget.ES2023,
    module: ts.ModuleKind.Node16,
    customConditions: ["@yuba/source"],
  };
  const files = ["notes.ts", "mistakes.ts"].map((name) => join(__dirname, "fixtures", name));
  const program = ts.createProgram(files, options);
  const found = files.flatMap((file) => program.getSemanticDiagnostics(program.getSourceFile(file)));
  expect(found.map(({ messageText }) => ts.flattenDiagnosticMessageText(messageText, "\n"))).toEqual([]);
});
