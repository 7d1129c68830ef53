import { formatAddress } from "@yuba/addresses";
import { LANGUAGE_VERSION, type Diagnostic } from "@yuba/diagnostics";
import type { Applied, Listing, Proposal } from "@yuba/engine";
import { reportedDrift, type ResourceChange } from "@yuba/plans";
import { diagnosticToJson } from "@yuba/render";
import type { RootsProposal } from "@yuba/roots";
import type { State } from "@yuba/state";
import { stringifyJson } from "@yuba/values";
import { VERSION } from "../version.js";
import { ACTIONS, changeJson, outputJson, resourceJson } from "./json-shapes.js";
import { actionMessage, invocationMessage, listingMessages } from "./provider-calls.js";
import { streamTestReport } from "./test.js";
import { describeCounts, type ActionEvent, type Task, type TaskEvent, type TestReport, type View } from "./view.js";
import { describeEvent, describeReminder } from "./wording.js";

const APPLY = { start: "apply_start", complete: "apply_complete", failed: "apply_errored" } as const;
const EPHEMERAL = {
  start: "ephemeral_action_started",
  complete: "ephemeral_action_complete",
  failed: "ephemeral_action_complete",
} as const;

/** The type of the message for each event that has one. */
const HOOKS: Readonly<Partial<Record<Task["action"], Partial<Record<TaskEvent["type"], string>>>>> = {
  create: APPLY,
  update: APPLY,
  delete: APPLY,
  read: APPLY,
  refresh: { start: "refresh_start", complete: "refresh_complete" },
  provision: {
    start: "provision_start",
    output: "provision_progress",
    complete: "provision_complete",
    failed: "provision_errored",
  },
  open: EPHEMERAL,
  renew: EPHEMERAL,
  close: EPHEMERAL,
};

const EPHEMERAL_WORDS: Readonly<Record<string, readonly [string, string]>> = {
  open: ["Opening...", "Open complete"],
  renew: ["Renewing...", "Renew complete"],
  close: ["Closing...", "Close complete"],
};

const seconds = (milliseconds: number): number => Math.round(milliseconds / 1000);

function hookMembers(event: TaskEvent): object {
  const { action, provisioner, id: before } = event.task;
  if (action === "provision")
    return { provisioner, output: event.type === "output" ? event.line.trimEnd() : undefined };
  if (HOOKS[action] === EPHEMERAL) return { Msg: EPHEMERAL_WORDS[action]![event.type === "start" ? 0 : 1] };
  const found = event.type === "start" ? before : event.type === "complete" ? event.id : undefined;
  // Only the start of a change falls back on an object's name.
  const id = found?.key === "id" || (event.type === "start" && action !== "refresh") ? found : undefined;
  if (action === "refresh") return { id_key: id?.key, id_value: id?.value };
  return {
    action,
    id_key: id?.key,
    id_value: id?.value,
    elapsed_seconds: "milliseconds" in event ? seconds(event.milliseconds) : undefined,
  };
}

/** The `-json` stream, in the format of OpenTofu's machine-readable UI. */
export class JsonView implements View {
  readonly #write: (line: string) => void;
  readonly #noteType: string;
  #root: string | undefined;
  readonly close: () => void;

  constructor({ name }: { readonly name: string }, write: (line: string) => void, close = (): void => {}) {
    this.#noteType = name === "init" || name === "get" ? "output" : "log";
    this.#write = write;
    this.close = close;
    this.#send("version", `Yuba ${VERSION}`, { tofu: LANGUAGE_VERSION, yuba: VERSION, ui: "1.2" });
  }

  /** The built-in writer is much the faster, and does for messages that hold no user's values. */
  #send(
    type: string | undefined,
    message: string,
    members: object = {},
    write: (json: unknown) => string = JSON.stringify,
    level = "info",
  ): void {
    this.#write(
      write({
        "@level": level,
        "@message": message,
        "@module": "tofu.ui",
        "@timestamp": new Date().toISOString().replace("Z", "000Z"),
        ...(this.#root !== undefined && { root: this.#root }),
        ...members,
        type,
      }),
    );
  }

  note(text: string): void {
    if (text.trim()) this.#send(this.#noteType, text.trim());
  }

  diagnostics(diagnostics: readonly Diagnostic[], about?: object): void {
    for (const one of diagnostics) {
      const [label, level] = one.severity === "error" ? ["Error", "error"] : ["Warning", "warn"];
      this.#send(
        "diagnostic",
        `${label}: ${one.summary}`,
        { ...about, root: one.root, diagnostic: diagnosticToJson(one) },
        stringifyJson,
        level,
      );
    }
  }

  progress(event: TaskEvent): void {
    if (event.type === "complete" && event.task.action === "import" && event.task.phase === "plan") {
      // An import has no message of its own, but ends with reading the object.
      const task = { ...event.task, action: "refresh", id: event.id } as const;
      this.progress({ type: "start", task, address: event.address });
      return this.progress({ ...event, task });
    }
    const type = HOOKS[event.task.action]?.[event.type];
    if (!type || (event.type === "output" && !event.line.trim())) return;
    this.#send(type, describeEvent(event), {
      hook: { resource: resourceJson(event.task.address), ...hookMembers(event) },
    });
  }

  action(event: ActionEvent): void {
    this.#send(...actionMessage(event));
  }

  listing(listing: Listing): void {
    for (const message of listingMessages(listing)) this.#send(...message, stringifyJson);
  }

  reminder(task: Task, milliseconds: number): void {
    if (HOOKS[task.action] !== APPLY) return;
    const hook = { resource: resourceJson(task.address), action: task.action, elapsed_seconds: seconds(milliseconds) };
    this.#send("apply_progress", describeReminder(task, milliseconds), { root: task.root, hook });
  }

  #planned(planned: ResourceChange): void {
    const { address, action } = planned;
    if (address.mode === "data" && action === "delete") return;
    if (action === "no-op" && !planned.previousAddress && !planned.importing) return;
    const change = changeJson(planned);
    if (change.action !== "noop")
      this.#send("planned_change", `${formatAddress(address)}: Plan to ${change.action}`, { change });
  }

  plan({ plan, summary }: Proposal): void {
    for (const drifted of reportedDrift(plan)) {
      const change = changeJson(drifted);
      this.#send("resource_drift", `${formatAddress(drifted.address)}: Drift detected (${change.action})`, { change });
    }
    for (const change of plan.changes) this.#planned(change);
    for (const invocation of plan.invocations ?? []) this.#send(...invocationMessage(invocation));
    for (const { address, reason } of plan.deferred)
      this.#send("deferred_change", `${address}: Deferred (${reason})`, { deferred: { addr: address, reason } });
    this.#summary(summary);
    if (plan.outputs.length > 0)
      this.#outputs(plan.outputs.map(({ name, sensitive, action }) => [name, { sensitive, action: ACTIONS[action] }]));
  }

  #summary({ invoke, ...summary }: Proposal["summary"]): void {
    const [imports, forgets] = [
      summary.import ? `${summary.import} to import, ` : "",
      summary.forget ? `, ${summary.forget} to forget` : "",
    ];
    const message = `Plan: ${imports}${summary.add} to add, ${summary.change} to change, ${summary.remove} to destroy${forgets}.${invoke ? ` Actions: ${invoke} to invoke.` : ""}`;
    this.#send("change_summary", message, { changes: { ...summary, action_invocation: invoke, operation: "plan" } });
  }

  /** Each root's usual messages, and then a summary that names no root. */
  rootsPlan({ roots, summary }: RootsProposal): void {
    for (const { name, proposal } of roots) {
      this.within(name);
      this.plan(proposal);
    }
    this.within(undefined);
    this.#summary(summary);
  }

  within(root: string | undefined): void {
    this.#root = root;
  }

  applying({ plan }: Proposal, saved: boolean): void {
    if (!saved) return;
    for (const change of plan.changes) if (change.action !== "no-op" && change.action !== "open") this.#planned(change);
  }

  applied(counts: Applied["counts"], operation: "apply" | "destroy"): void {
    const changes = {
      add: counts.added,
      change: counts.changed,
      import: counts.imported,
      remove: counts.destroyed,
      forget: counts.forgotten,
      action_invocation: counts.invoked,
      operation,
    };
    this.#send("change_summary", describeCounts(counts, operation), { changes });
  }

  outputs(outputs: State["outputs"]): void {
    this.#outputs(Array.from(outputs, ([name, output]) => [name, outputJson(output, false)]));
  }

  test(report: TestReport): void {
    streamTestReport(report, {
      send: (type, message, members, level) => this.#send(type, message, members, stringifyJson, level),
      diagnostics: (diagnostics, about) => this.diagnostics(diagnostics, about),
    });
  }

  #outputs(entries: (readonly [string, unknown])[]): void {
    this.#send(
      "outputs",
      `Outputs: ${entries.length}`,
      { outputs: new Map(entries.sort(([a], [b]) => (a < b ? -1 : 1))) },
      stringifyJson,
    );
  }
}
