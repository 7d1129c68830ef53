// A recursive run that is stopped while several roots are at work.
import { need } from "../command.js";
import type { State } from "../json.js";
import { idsIn, IN_FLIGHT, UNATTENDED } from "./estate.js";
import { reason } from "./result.js";
import type { Fault, Faults } from "./rig.js";
import { ObjectApi } from "./servers.js";

/** Each root, and the one that it reads. */
const ROOTS = { network: undefined, dns: undefined, app: "network", web: "app" };
const COUNT = 15;

const rootText = (api: string, reads: string | undefined): string => `terraform {
    required_providers {
      restapi = { source = "registry.opentofu.org/mastercard/restapi" }
    }
    backend "local" {}
  }
  provider "restapi" {
    uri                  = "${api}"
    write_returns_object = true
  }
  data "terraform_remote_state" "before" {
    count   = ${reads ? 1 : 0}
    backend = "local"
    config  = { path = "../${reads}/terraform.tfstate" }
  }
  resource "restapi_object" "item" {
    count                   = ${COUNT}
    path                    = "/objects"
    data                    = jsonencode({ parent = data.terraform_remote_state.before[*].outputs.id })
    ignore_server_additions = true
  }
  output "id" { value = restapi_object.item[0].id }\n`;

/** Stops an apply twice and a destroy once, and runs each again to its end. */
const stoppedBy =
  (signal: "SIGKILL" | "SIGINT"): Fault =>
  async (rig) => {
    const api = await new ObjectApi().listen(rig);
    for (const [root, reads] of Object.entries(ROOTS)) rig.box.write(`${root}/main.tf`, rootText(api.url, reads));
    await rig.must(["init", "-recursive"]);
    const confirmed = new Set<string>();
    const recursive = (command: string): string[] => [command, "-recursive", ...UNATTENDED, "-lock-timeout=10s"];

    const stop = async (command: string, point: number): Promise<void> => {
      api.allow(point);
      const run = rig.start(recursive(command));
      await run.until(
        `change ${point} was confirmed`,
        () => run.completed.filter(({ action }) => action !== "read").length >= point && api.held.length > 0,
      );
      rig.expect(api.held.length <= IN_FLIGHT, "the roots together went past -parallelism");
      run.signalGroup(signal);
      if (signal === "SIGINT") api.allow(IN_FLIGHT * 2);
      const result = await run.within(20);
      api.dropHeld();
      for (const { action, id_value: id } of run.completed) if (action === "create") confirmed.add(id!);
      if (signal === "SIGINT") rig.expectError(result);
      else if (command === "apply") rig.expectError(await rig.run(recursive(command)), /could create objects twice/);
      await Promise.all(Object.keys(ROOTS).map((root) => rig.must([`-chdir=${root}`, "state", "settle", "-all"])));
    };
    /** Gives the ids in all the states. */
    const finish = async (command: string): Promise<Set<string>> => {
      api.allow(Infinity);
      const result = await rig.run(recursive(command));
      need(result.exit === 0, `the next ${command} ended with ${result.exit}${reason(result)}`);
      const states = await Promise.all(Object.keys(ROOTS).map((root) => rig.must([`-chdir=${root}`, "state", "pull"])));
      const ids = states.flatMap(({ stdout }) => [...idsIn(JSON.parse(stdout) as State)]);
      // A data source has no id.
      return new Set(ids.filter(Boolean));
    };

    await stop("apply", 8);
    await stop("apply", 12);
    const known = await finish("apply");
    const lost = [...confirmed].filter((id) => !known.has(id)).length;
    rig.expect(lost === 0, "confirmed objects were forgotten");
    rig.expect(known.size === COUNT * Object.keys(ROOTS).length, `the states end with ${known.size} objects`);
    await stop("destroy", 20);
    rig.expect((await finish("destroy")).size === 0, "the states are not empty after the destroy");
    rig.expect(
      [...known].every((id) => !api.objects.has(id)),
      "objects outlive the destroy",
    );
    return `3 stops: ${lost} of ${confirmed.size} confirmed lost`;
  };

export const rootFaults: Faults = { "roots-kill": stoppedBy("SIGKILL"), "roots-int": stoppedBy("SIGINT") };
