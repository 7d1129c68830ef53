// Applies main.tf with the provider running in this process. Edit or delete a file in site/, and run it again.
import { fileURLToPath } from "node:url";
import { Engine } from "@yuba/engine";
import { renderDiagnostics, renderPlan } from "@yuba/render";
import { files } from "./provider.mjs";

const engine = new Engine({
  directory: fileURLToPath(new URL(".", import.meta.url)),
  providers: { "example.com/yuba/files": files.factory },
});

const { ok, diagnostics } = await engine.apply({
  approve({ plan }) {
    console.log(renderPlan(plan, { color: process.stdout.isTTY }));
    return true;
  },
});
console.log(ok ? "The site is up to date." : renderDiagnostics(diagnostics));
process.exitCode = ok ? 0 : 1;
