// Writes the API reference to reference/, from the sources. It fails if an export has no comment.
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { Application } from "typedoc";

const root = fileURLToPath(new URL("../..", import.meta.url));
const typedoc = await Application.bootstrap({
  name: "Yuba",
  entryPoints: [join(root, "packages/*/src/index.ts").replaceAll("\\", "/")],
  tsconfig: join(root, "tsconfig.json"),
  readme: "none",
  disableSources: true,
  skipErrorChecking: true,
  logLevel: "Warn",
});
const project = await typedoc.convert();
if (!project) process.exit(1);

const isDescribed = (entry) => entry.hasComment() || entry.signatures?.some(isDescribed);
const bare = [];
for (const module of project.children) {
  module.name = `@yuba/${module.name.split("/")[0]}`;
  for (const entry of module.children) {
    if (!isDescribed(entry.tryGetTargetReflectionDeep?.() ?? entry))
      bare.push(`${module.name}: ${entry.name} has no comment`);
  }
}
await typedoc.generateDocs(project, join(root, "reference"));

console.log([...bare, `reference: wrote reference/index.html; ${bare.length} exports lack a comment`].join("\n"));
process.exitCode = bare.length > 0 || typedoc.logger.hasErrors() ? 1 : 0;
