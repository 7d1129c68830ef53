// Actions, with the local provider's `local_command`. Terraform 1.15.5 runs and refuses the same things.
import { jsonLines } from "./harness.js";
import { realProject } from "./peers.js";

const MAIN = `
  variable "fail" { default = "" }
  action "local_command" "note" {
    for_each = toset(["before", "after", "last"])
    config {
      command   = "sh"
      arguments = ["-c", "echo \${each.key} >> log; echo said; test '\${var.fail}' != \${each.key}"]
    }
  }
  action "local_command" "secret" {
    config {
      command   = "sh"
      arguments = ["-c", "cat; cat >&2; echo \${terraform_data.a.output} >> log"]
      stdin     = sensitive("hunter2")
    }
  }
  resource "terraform_data" "a" {
    input = "output"
    provisioner "local-exec" { command = "echo create >> log" }
    lifecycle {
      action_trigger {
        events  = [after_create]
        actions = [action.local_command.note["after"], action.local_command.secret, action.local_command.note["last"]]
      }
      action_trigger {
        events  = [before_create]
        actions = [action.local_command.note["before"]]
      }
    }
  }`;

const log = (site) => site.read("log").trim().split("\n");

test("a saved plan shows its actions and runs them in order, with no secret shown", async () => {
  const site = await realProject(MAIN);
  const text = await site.ok("plan -no-color -out=p");
  expect(text).toContain('# action.local_command.note["before"] will be invoked before terraform_data.a is created');
  expect(text).toContain("Actions: 4 to invoke.");
  expect(await site.ok("show -summary -no-color p")).toContain(
    "action.local_command.secret: invoke after terraform_data.a",
  );
  expect(JSON.parse(await site.ok("show -json p")).action_invocations[2]).toMatchObject({
    address: "action.local_command.secret",
    config_unknown: { arguments: [false, true] },
    config_sensitive: { stdin: true },
    lifecycle_action_trigger: {
      action_trigger_event: "AfterCreate",
      action_trigger_block_index: 0,
      actions_list_index: 1,
    },
  });
  const stream = await site.ok("apply -json p");
  expect(log(site)).toEqual(["before", "create", "after", "output", "last"]);
  expect(jsonLines(stream).filter(({ type }) => type === "action_complete")).toHaveLength(4);
  expect(text + stream).not.toContain("hunter2");

  expect(await site.ok("apply -auto-approve -invoke=action.local_command.secret")).toContain("Actions: 1 invoked.");
  expect(log(site).slice(5)).toEqual(["output"]);
});

test.each([
  ["before", ["before"], "1 to add"],
  ["after", ["before", "create", "after"], "No changes"],
])("when the action %s a create fails", async (which, lines, next) => {
  const site = await realProject(MAIN);
  expect(await site.yuba(`apply -auto-approve -var fail=${which}`)).toMatchObject({ code: 1 });
  expect(log(site)).toEqual(lines);
  expect(await site.ok("plan")).toContain(next);
});

test("an action whose configuration has changed since the plan is not run", async () => {
  const main = 'action "local_command" "a" {\n config {\n command = "touch"\n arguments = [file("name")]\n }\n}';
  const site = await realProject(main, { name: "first" });
  await site.ok("plan -invoke=action.local_command.a -out=p");
  site.write("name", "second");
  expect(await site.yuba("apply p")).toMatchObject({ code: 1, err: expect.stringContaining("differs from the plan") });
  expect([site.has("first"), site.has("second")]).toEqual([false, false]);
});
