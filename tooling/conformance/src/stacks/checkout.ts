import { mkdtempSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { need } from "../command.js";
import { parseDocument } from "../json.js";
import { peer } from "../paths.js";
import { type Files, type Outcome, Sandbox } from "../sandbox.js";
import type { Label, Trial } from "./trial.js";

export const QUIET = ["-input=false", "-no-color"];

interface Change {
  readonly actions: readonly string[];
  readonly before?: unknown;
  readonly after?: unknown;
  readonly replace_paths?: readonly unknown[];
}

/** A plan's resource and output changes, by address. */
export type Changes = Record<string, { readonly mode?: string; readonly change: Change }>;

interface JsonPlan {
  readonly format_version?: string;
  readonly resource_changes?: readonly {
    readonly address: string;
    readonly deposed?: string;
    readonly change: Change;
  }[];
  readonly output_changes?: Record<string, Change>;
}

export interface Running {
  readonly ended: Promise<Outcome>;
  isRunning(): boolean;
  kill(): Promise<unknown>;
}

/** One tool with its own copy of a stack. */
export class Checkout {
  readonly label: Label;
  readonly box: Sandbox;
  readonly #tool: string;
  readonly #trial: Trial;

  constructor(trial: Trial, label: Label, tool: string, files: Files, env: NodeJS.ProcessEnv) {
    this.label = label;
    this.box = new Sandbox(files);
    this.#tool = tool;
    this.#trial = trial;
    Object.assign(this.box.env, env, { TG_TF_PATH: tool });
    trial.onClose(() => this.box.remove());
  }

  start(args: readonly string[], program = this.#tool): Running {
    need(!this.#trial.closed, "interrupted");
    const { done, killGroup } = this.box.start(program, args, { timeout: 600 });
    let running = true;
    const ended = done.finally(() => (running = false));
    const kill = (): Promise<unknown> => {
      if (running) killGroup();
      return ended.catch(() => {});
    };
    this.#trial.onClose(kill);
    return { ended, kill, isRunning: () => running };
  }

  /** Waits for a started command, demands its exit code and resolves to what it printed. */
  async finish(command: Running, what: string, expected = 0): Promise<string> {
    const { exit, stdout, stderr, seconds } = await command.ended;
    this.#trial.time(this.label, seconds);
    need(
      exit === expected,
      `${this.label}: "${what}" exits ${exit}, not ${expected}\n${this.#trial.quote(stdout + stderr)}`,
    );
    return expected === 0 ? stdout : stdout + stderr;
  }

  run(...args: string[]): Promise<string> {
    return this.finish(this.start(args), args.join(" "));
  }

  fails(...args: string[]): Promise<string> {
    return this.finish(this.start(args), args.join(" "), 1);
  }

  init(): Promise<string> {
    return this.run("init", ...QUIET);
  }

  async plan(...flags: string[]): Promise<Changes> {
    await this.run("plan", ...QUIET, "-out=../plan.out", ...flags);
    return this.changesIn(await this.run("show", "-json", "../plan.out"));
  }

  /** Applies the latest plan. */
  apply(): Promise<string> {
    return this.run("apply", ...QUIET, "../plan.out");
  }

  destroy(): Promise<string> {
    return this.run("destroy", ...QUIET, "-auto-approve");
  }

  /** The local state files. */
  states(): Files {
    const names = readdirSync(this.box.dir).filter((name) => name.endsWith(".tfstate"));
    return names.map((name) => [name, readFileSync(this.box.path(name), "utf8")]);
  }

  protected changesIn(text: string, prefix = ""): Changes {
    const plan = parseDocument(text.replaceAll(this.box.root, "$ROOT")) as JsonPlan | null;
    need(plan?.format_version, `${this.label}: not a JSON plan\n${this.#trial.quote(text.slice(0, 400))}`);
    const changes: Changes = {};
    for (const item of plan.resource_changes ?? []) {
      const replace_paths = item.change.replace_paths?.map((path) => JSON.stringify(path)).sort();
      changes[prefix + item.address + (item.deposed ? " (deposed)" : "")] = {
        ...item,
        change: { ...item.change, replace_paths },
      };
    }
    for (const [name, change] of Object.entries(plan.output_changes ?? {}))
      changes[`${prefix}output.${name}`] = { change };
    return changes;
  }
}

/** The same, with Terragrunt in front of the tool. Each unit keeps its state at the stack's root. */
export class TerragruntCheckout extends Checkout {
  override init(): Promise<string> {
    return this.#inEveryUnit("init");
  }

  override async plan(): Promise<Changes> {
    const folder = mkdtempSync(join(this.box.root, "plans-"));
    await this.#inEveryUnit("plan", `--out-dir=${folder}`, `--json-out-dir=${folder}`);
    const units = readdirSync(folder).map((unit) =>
      this.changesIn(readFileSync(join(folder, unit, "tfplan.json"), "utf8"), `${unit}/`),
    );
    return Object.fromEntries(units.flatMap((changes) => Object.entries(changes)));
  }

  /** Plans afresh, because a saved plan holds the mocked or outdated outputs of the units before it. */
  override apply(): Promise<string> {
    return this.#inEveryUnit("apply");
  }

  override destroy(): Promise<string> {
    return this.#inEveryUnit("destroy");
  }

  #inEveryUnit(command: string, ...flags: string[]): Promise<string> {
    const args = ["run", "--all", "--non-interactive", "--no-color", "--parallelism=1", ...flags, "--", command];
    return this.finish(this.start(args, peer("terragrunt")), `terragrunt run --all ${command}`);
  }
}
