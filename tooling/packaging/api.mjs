// Writes each package's API report from its built declarations. With --check it fails on a stale one instead.
import { mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { CompilerState, Extractor, ExtractorConfig } from "@microsoft/api-extractor";

const packages = fileURLToPath(new URL("../../packages", import.meta.url));
const checking = process.argv.includes("--check");
const scratch = mkdtempSync(join(tmpdir(), "yuba-api-"));
const entryOf = (name) => join(packages, name, "dist/index.d.ts");
const quiet = { default: { logLevel: "none" } };

function configOf(name) {
  const folder = join(packages, name);
  const compilerOptions = { strict: true, module: "node16", lib: ["es2023"], types: ["node"], skipLibCheck: true };
  return ExtractorConfig.prepare({
    packageJsonFullPath: join(folder, "package.json"),
    configObject: {
      projectFolder: folder,
      mainEntryPointFilePath: entryOf(name),
      compiler: { overrideTsconfig: { compilerOptions, files: [entryOf(name)] } },
      newlineKind: "lf",
      // A type that only appears in a signature is part of the promise too.
      apiReport: {
        enabled: true,
        reportFileName: name,
        reportFolder: folder,
        reportTempFolder: scratch,
        includeForgottenExports: true,
      },
      messages: {
        extractorMessageReporting: quiet,
        tsdocMessageReporting: quiet,
        compilerMessageReporting: { default: { logLevel: "error" } },
      },
    },
  });
}

const names = readdirSync(packages);
const compilerState = CompilerState.create(configOf(names[0]), { additionalEntryPoints: names.map(entryOf) });
const failed = names.filter((name) => {
  const messageCallback = (message) => (message.handled = message.logLevel !== "error");
  const { errorCount, apiReportChanged } = Extractor.invoke(configOf(name), {
    localBuild: !checking,
    compilerState,
    messageCallback,
  });
  return errorCount > 0 || (checking && apiReportChanged);
});
rmSync(scratch, { recursive: true });

if (failed.length > 0)
  console.error(`These API reports are stale or cannot be made: ${failed.join(", ")}. Run "npm run api".`);
console.log(`api: ${names.length - failed.length} passed, ${failed.length} failed`);
process.exitCode = failed.length > 0 ? 1 : 0;
