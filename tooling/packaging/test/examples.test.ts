import { readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { names, root, run, scratch } from "./tools.js";

// Readers paste an example into either language, so it is JavaScript that needs no annotation to be TypeScript.
it("every README's examples pass tsc --strict", () => {
  const directory = scratch();
  symlinkSync(join(root, "node_modules"), join(directory, "node_modules"));
  for (const name of ["root", ...names]) {
    const text = readFileSync(join(root, name === "root" ? "." : `packages/${name}`, "README.md"), "utf8");
    const examples = [...text.matchAll(/```[jt]s\n([^]*?)```/g)];
    expect([name, examples.length > 0]).toEqual([name, true]);
    examples.forEach(([, code], index) => writeFileSync(join(directory, `${name}-${index + 1}.mts`), code));
  }
  const compilerOptions = {
    strict: true,
    noEmit: true,
    module: "node16",
    customConditions: ["@yuba/source"],
    lib: ["es2023"],
    types: ["node"],
    skipLibCheck: true,
  };
  writeFileSync(join(directory, "tsconfig.json"), JSON.stringify({ compilerOptions }));
  run(directory, "node", join(root, "node_modules/typescript/bin/tsc"));
});
