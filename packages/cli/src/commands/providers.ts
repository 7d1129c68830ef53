import {
  formatConstraints,
  parseConstraints,
  providerSourceOf,
  providerUsers,
  type Configuration,
  type Module,
  type TestFile,
} from "@yuba/config";
import { PHRASES, DiagnosticError, error } from "@yuba/diagnostics";
import { providerSchemaToJson } from "@yuba/providers";
import { stringifyJson } from "@yuba/values";
import { engineFor } from "../engine.js";
import type { Invocation } from "../invocation.js";

function required(module: Module): string[] {
  const { requiredProviders, providers } = module;
  const constraints = new Map(providerUsers(module).map(({ providerSource }) => [providerSource, [] as string[]]));
  for (const { source, versionConstraint } of [...requiredProviders.values(), ...providers.values()]) {
    constraints.set(source, [...(constraints.get(source) ?? []), ...(versionConstraint ? [versionConstraint] : [])]);
  }
  return Array.from(constraints, ([source, texts]) => {
    const parsed = texts.length > 0 ? parseConstraints(texts.join(",")) : undefined;
    return `provider[${source}]${parsed ? ` ${formatConstraints(parsed)}` : ""}`;
  }).sort();
}

function testBranch({ path, providers, runs }: TestFile, root: Module): string[] {
  const real = [...providers.values()].filter(({ mock }) => !mock);
  const own = new Set(real.map(({ name }) => `provider[${providerSourceOf(root, name)}]`));
  const tested = runs.flatMap(({ name, configuration }) =>
    configuration ? [[`run.${name}`, ...branches(configuration)]] : [],
  );
  const name = path.replace(/\.tftest\.hcl$/, "").replaceAll("/", ".");
  return [`test.${name}`, ...drawn([...[...own].sort().map((line) => [line]), ...tested])];
}

function branches({ module, children }: Configuration, tests: readonly TestFile[] = []): string[] {
  const calls = [...children]
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([name, child]) => [`module.${name}`, ...branches(child)]);
  return drawn([...required(module).map((line) => [line]), ...tests.map((file) => testBranch(file, module)), ...calls]);
}

function drawn(nodes: readonly (readonly string[])[]): string[] {
  return nodes.flatMap((lines, index, all) => {
    const [first, rest] = index === all.length - 1 ? ["└── ", "    "] : ["├── ", "│   "];
    return lines.map((line, at) => (at === 0 ? first : rest) + line);
  });
}

export async function tree(cli: Invocation): Promise<void> {
  const engine = engineFor(cli);
  const configuration = cli.need(await engine.configuration());
  if (configuration.module.files.length === 0)
    throw new DiagnosticError(error(PHRASES.noConfiguration, `${cli.directory} has no .tf files.`));
  const loaded = await engine.tests({ testDirectory: cli.flags.text("test-directory") });
  // The configuration's warnings have been shown.
  const tests = loaded.ok ? loaded.value : cli.need(loaded);
  const instances = cli.need(await engine.readState())?.state.instances.values() ?? [];
  const stored = [...new Set(Array.from(instances, ({ provider }) => provider.source))].sort();
  cli.terminal.print(["\nProviders required by configuration:", ".", ...branches(configuration, tests), ""].join("\n"));
  if (stored.length > 0)
    cli.terminal.print(
      `Providers required by state:\n\n${stored.map((source) => `    provider[${source}]\n`).join("\n")}`,
    );
}

export async function schema(cli: Invocation): Promise<void> {
  if (!cli.flags.bool("json")) cli.misuse("JSON output required", '"yuba providers schema" needs -json.');
  const engine = engineFor(cli);
  const schemas = cli.need(await engine.schemas(cli.need(await engine.readState())?.state));
  const entries = Array.from(schemas, ([source, one]) => [source, providerSchemaToJson(one)] as const).sort(
    ([a], [b]) => (a < b ? -1 : 1),
  );
  cli.terminal.print(
    stringifyJson({ format_version: "1.0", provider_schemas: entries.length > 0 ? new Map(entries) : undefined }),
  );
}

const unlessEmpty = (list: readonly string[]): readonly string[] | undefined => (list.length > 0 ? list : undefined);

export async function lock(cli: Invocation): Promise<void> {
  const { flags } = cli;
  const options = {
    platforms: unlessEmpty(flags.all("platform")),
    providers: unlessEmpty(cli.operands),
    fsMirror: flags.text("fs-mirror"),
    netMirror: flags.text("net-mirror"),
    ociMirror: flags.text("oci-mirror"),
  };
  cli.need(await engineFor(cli).lockProviders({ ...options, signal: cli.takeSignal() }));
  cli.view.note("\nSuccess! The lock file has the hashes for every platform that was asked for.", "green");
}

export async function mirror(cli: Invocation): Promise<void> {
  const directory = cli.operands[0]!;
  const copied = cli.need(
    await engineFor(cli).mirrorProviders(directory, {
      platforms: unlessEmpty(cli.flags.all("platform")),
      signal: cli.takeSignal(),
    }),
  );
  cli.view.note(`\nMirrored ${copied.length} package(s) in ${directory}.`, "green");
}
