import type { BackendSetting, EngineEvent, InitOptions } from "@yuba/engine";
import { engineFor, lockingOptions } from "../engine.js";
import { readNamed } from "../files.js";
import type { Invocation } from "../invocation.js";
import { ask, confirm } from "../terminal/prompts.js";

const HEADINGS = {
  copy: "Copying the configuration...",
  backend: "Initializing the backend...",
  modules: "Initializing modules...",
  providers: "Initializing provider plugins...",
} as const;

function backendSetting(cli: Invocation, text: string): BackendSetting {
  const equals = text.indexOf("=");
  if (equals < 0) return { kind: "file", filename: text, content: readNamed(cli, text, "backend configuration") };
  return { kind: "argument", name: text.slice(0, equals), text: text.slice(equals + 1) };
}

function questions(cli: Invocation): Pick<InitOptions, "confirmMigration" | "askBackendArgument" | "chooseWorkspace"> {
  const forced = cli.flags.bool("force-copy") ? { confirmMigration: () => true } : {};
  if (!cli.interactive) return forced;
  return {
    confirmMigration: ({ question, detail }) => confirm(cli, question, detail),
    askBackendArgument: ({ name, description, sensitive }) =>
      ask(cli, { title: name, detail: description, secret: sensitive }),
    async chooseWorkspace(missing, names) {
      const detail = `Enter the number of the one to select.\n\n${names.map((name, index) => `${index + 1}. ${name}`).join("\n")}`;
      return names[Number(await ask(cli, { title: `This backend has no workspace "${missing}".`, detail })) - 1];
    },
    ...forced,
  };
}

export function initOptions(cli: Invocation): InitOptions {
  const { flags } = cli;
  const migrate = flags.bool("migrate-state") || flags.bool("force-copy");
  if (flags.bool("migrate-state") && flags.bool("reconfigure"))
    cli.misuse("Conflicting flags", "-migrate-state cannot be used with -reconfigure.");
  if (flags.text("backend") && flags.text("cloud"))
    cli.misuse("Conflicting flags", "-cloud is another name for -backend. Give only one.");
  const [settings, pluginDirectories] = [flags.all("backend-config"), flags.all("plugin-dir")];
  return {
    ...lockingOptions(cli),
    ...questions(cli),
    backend: flags.bool("backend", true) && flags.bool("cloud", true),
    backendConfig: settings.length > 0 ? settings.filter(Boolean).map((text) => backendSetting(cli, text)) : undefined,
    backendChange: flags.bool("reconfigure") ? "reconfigure" : migrate ? "migrate" : undefined,
    fromModule: flags.text("from-module"),
    modules: flags.bool("get", true),
    upgrade: flags.bool("upgrade"),
    testDirectory: flags.text("test-directory"),
    lockfile: flags.text("lockfile") ? "readonly" : undefined,
    pluginDirectories: pluginDirectories.length > 0 ? pluginDirectories : undefined,
  };
}

export function narrateInit({ view }: Invocation, event: EngineEvent): void {
  if (event.type === "state-copied") view.note(`- Copied the state of workspace "${event.workspace}"`);
  if (event.type === "initializing") view.note(`\n${HEADINGS[event.part]}`, "bold");
}

export async function init(cli: Invocation): Promise<void> {
  const options = initOptions(cli);
  let configured = false;
  const engine = engineFor(cli, {
    onEvent(event) {
      narrateInit(cli, event);
      configured ||= event.type === "initializing";
    },
  });
  cli.need(await engine.init(options));
  if (configured) concludeInit(cli);
  else cli.view.note("This directory has no configuration files, so there is nothing to initialize.");
}

export function concludeInit(cli: Invocation): void {
  const { view } = cli;
  view.note("\nYuba has been successfully initialized!", "green");
  if (!cli.io.env.TF_IN_AUTOMATION)
    view.note('Run "yuba init" again after changing a module, a provider or the backend.');
}

export async function get(cli: Invocation): Promise<void> {
  cli.need(
    await engineFor(cli).installModules({
      upgrade: cli.flags.bool("update"),
      testDirectory: cli.flags.text("test-directory"),
      signal: cli.takeSignal(),
    }),
  );
}
