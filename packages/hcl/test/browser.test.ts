import { join } from "node:path";
import { runInNewContext } from "node:vm";
import { gzipSync } from "node:zlib";
import { buildSync } from "esbuild";

const [{ text: bundle }] = buildSync({
  entryPoints: [join(__dirname, "../src/index.ts")],
  bundle: true,
  minify: true,
  write: false,
  platform: "browser",
  conditions: ["@yuba/source"],
  globalName: "hcl",
}).outputFiles;

test("runs with nothing but what a browser has", () => {
  const program = `
    const { value: body } = hcl.parse(new TextEncoder().encode('a = "\${0.1 + 0.2} \${[for x in [1] : x][0]}"'), "a.tf");
    const { value } = hcl.evaluate(body.attributes.get("a").expression);
    hcl.format(hcl.setAttribute("b=1\\n", [], "long", value).value).value`;
  expect(runInNewContext(`${bundle};${program}`, { TextEncoder, TextDecoder })).toBe('b    = 1\nlong = "0.3 1"\n');
});

test("is under 100 KB with its dependencies, minified and gzipped", () =>
  expect(gzipSync(bundle).length).toBeLessThan(100_000));
