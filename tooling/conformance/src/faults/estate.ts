// A configuration of many real objects, and the audit of what the CLI remembers of them after a fault.
import { existsSync, readFileSync } from "node:fs";
import { need } from "../command.js";
import { jsonLines, type State } from "../json.js";
import { reason } from "./result.js";
import type { Fault, Faults, Rig, RunOptions } from "./rig.js";
import type { Run } from "./run.js";
import { ObjectApi, StateStore } from "./servers.js";

/** The default `-parallelism`: so many objects can exist that no provider has confirmed yet. */
export const IN_FLIGHT = 10;

export const UNATTENDED = ["-auto-approve", "-input=false", "-json"];

export type Backend = "local" | "http";
export type EstateFault = (estate: Estate, rig: Rig) => Promise<string>;

/** `NAME-local` and `NAME-http`: the same fault on each backend. */
export function onBothBackends(name: string, count: number, fault: EstateFault): Faults {
  const on =
    (backend: Backend): Fault =>
    async (rig) =>
      fault(await Estate.create(rig, backend, count), rig);
  return { [`${name}-local`]: on("local"), [`${name}-http`]: on("http") };
}

export class Estate {
  readonly rig: Rig;
  readonly api = new ObjectApi();
  /** Only with the http backend. */
  readonly store: StateStore | undefined;
  count = 0;
  /** How often `recover` found the state unreadable or emptied. */
  unreadable = 0;
  /** How many confirmed objects `audit` found forgotten. */
  lost = 0;
  readonly #runs: Run[] = [];
  #hadState = false;

  private constructor(rig: Rig, backend: Backend) {
    this.rig = rig;
    this.store = backend === "http" ? new StateStore() : undefined;
  }

  static async create(rig: Rig, backend: Backend, count: number): Promise<Estate> {
    const estate = new Estate(rig, backend);
    await estate.api.listen(rig);
    await estate.store?.listen(rig);
    estate.configure({ count });
    await rig.init();
    return estate;
  }

  /** A new `generation` replaces every object, creating before it destroys. */
  configure({ count = this.count, generation = 1 }: { count?: number; generation?: number }): void {
    this.count = count;
    const addresses = ["address", "lock_address", "unlock_address"].map(
      (name) => `${name} = "${this.store?.url}/state"`,
    );
    this.rig.box.write(
      "main.tf",
      `terraform {
        required_providers {
          restapi = { source = "registry.opentofu.org/mastercard/restapi" }
        }
        ${this.store ? `backend "http" {\n${addresses.join("\n")}\n}` : ""}
      }
      provider "restapi" {
        uri                  = "${this.api.url}"
        write_returns_object = true
      }
      resource "restapi_object" "item" {
        count                   = ${count}
        path                    = "/objects"
        data                    = jsonencode({ index = count.index, generation = ${generation} })
        force_new               = ["generation"]
        ignore_server_additions = true
        lifecycle {
          create_before_destroy = ${generation > 1}
        }
      }\n`,
    );
  }

  /** Starts a command whose `apply_complete` messages count as confirmations. */
  start(args: readonly string[] = ["apply", ...UNATTENDED, "-lock-timeout=10s"], options?: RunOptions): Run {
    const run = this.rig.start(args, options);
    this.#runs.push(run);
    return run;
  }

  /** Creates every object, undisturbed. */
  async build(): Promise<void> {
    const result = await this.start().done;
    need(result.exit === 0, `the first apply ended with ${result.exit}${reason(result)}`);
    const known = idsIn(await this.#pull());
    need(
      known.size === this.count && this.api.objects.size === this.count,
      "the first apply did not create the objects",
    );
    this.#hadState = true;
  }

  /** Starts an apply and returns when it has made 20 objects and is waiting for the API. */
  async midApply(options?: RunOptions): Promise<Run> {
    this.api.allow(20);
    const run = this.start(undefined, options);
    await run.until("20 objects were confirmed", () => run.completed.length >= 20 && this.api.held.length > 0);
    return run;
  }

  /** The ids of the objects that the CLI reported as created. */
  get confirmed(): Set<string> {
    const created = this.#runs.flatMap((run) => run.completed).filter(({ action }) => action === "create");
    return new Set(created.map((hook) => hook.id_value ?? ""));
  }

  /** The ids in the http backend's own copy of the state. */
  get stored(): Set<string> {
    return idsIn(JSON.parse(this.store?.state ?? "null") as State | null);
  }

  /** Does what a user does after a crash: removes a leftover lock, looks at the state, and settles what is in doubt. */
  async recover({ settle = true } = {}): Promise<void> {
    this.api.dropHeld();
    const lockFile = this.rig.box.path(".terraform.tfstate.lock.info");
    const [lock] = jsonLines<{ ID?: string }>(
      this.store?.lock ?? (existsSync(lockFile) ? readFileSync(lockFile, "utf8") : ""),
    );
    // For local state this may be refused: there the lock should have ended with its holder.
    if (lock?.ID) await this.rig.run(["force-unlock", "-force", lock.ID]);
    const state = await this.#pull();
    const readable = state !== undefined && (state !== null || !this.#hadState);
    if (!this.rig.expect(readable, "the state was unreadable or emptied")) this.unreadable++;
    this.#hadState = Boolean(state);
    // OpenTofu has no such command, so its exit code is not judged here.
    if (settle) await this.rig.run(["state", "settle", "-all"]);
  }

  /** After creates that got no answer, every plan names them, and no unattended apply repeats them until they are settled. */
  async auditDoubts(): Promise<string> {
    const { rig, api } = this;
    await this.recover({ settle: false });
    api.allow(Infinity);
    const before = api.created;
    const readers = [
      ["plan", "-input=false", "-compact-warnings", "-summary", "-out=again.plan"],
      ["state", "settle"],
    ];
    for (const args of readers)
      rig.expect(
        /^(\W+ )?restapi_object\.item\[\d+\]$/m.test((await rig.run(args)).stdout),
        `${args[0]} names nothing in doubt`,
      );
    for (const args of [UNATTENDED, ["-json", "again.plan"]])
      rig.expectError(await rig.run(["apply", ...args]), /could create objects twice/);
    const repeated = api.created - before;
    rig.expect(repeated === 0, "objects in doubt were created again");
    await rig.must(["state", "settle", "-all"]);
    return `${repeated} repeated unasked; ${await this.audit({ unconfirmed: 0 })}`;
  }

  /**
   * Finishes the work with one more command, then compares the state with the API. An object that exists
   * but is not in the state is "lost" if it was confirmed; `unconfirmed` bounds the rest.
   */
  async audit({
    command = "apply",
    unconfirmed = Infinity,
  }: { command?: string; unconfirmed?: number } = {}): Promise<string> {
    const { rig, api, confirmed } = this;
    need(
      confirmed.size > 0 && [...confirmed].every((id) => /^object-\d+$/.test(id)),
      "apply_complete did not give the objects' ids",
    );
    api.allow(Infinity);
    const next = await rig.run([command, ...UNATTENDED, "-lock-timeout=10s"]);
    const known = idsIn(await this.#pull());
    const strays = [...api.objects].filter((id) => !known.has(id));
    this.lost = strays.filter((id) => confirmed.has(id)).length;
    const wanted = command === "destroy" ? 0 : this.count;
    if (rig.expect(next.exit === 0, `the next ${command} ended with ${next.exit}${reason(next)}`)) {
      rig.expect(known.size === wanted, `the state ends with ${known.size} objects instead of ${wanted}`);
    }
    rig.expect(this.lost === 0, "confirmed objects were forgotten");
    rig.expect(strays.length - this.lost <= unconfirmed, `more than ${unconfirmed} unreported objects were forgotten`);
    return `${this.lost} of ${confirmed.size} confirmed lost, ${strays.length} duplicates, ${this.unreadable} unreadable`;
  }

  /** The state; null if there is none, undefined if it cannot be read. */
  async #pull(): Promise<State | null | undefined> {
    const { exit, stdout } = await this.rig.run(["state", "pull"]);
    try {
      return exit === 0 ? (JSON.parse(stdout.trim() || "null") as State | null) : undefined;
    } catch {
      return undefined;
    }
  }
}

/** The ids of a state's objects, deposed ones included. */
export function idsIn(state: State | null | undefined): Set<string> {
  return new Set((state?.resources ?? []).flatMap(({ instances }) => instances.map(({ attributes }) => attributes.id)));
}
