import { join } from "node:path";
import { localBackend, openState } from "@yuba/state";
import { project } from "./harness.js";

/** A directory in which an earlier apply left terraform_data.a[1] in doubt. */
async function doubted() {
  const site = project({ "main.tf": 'resource "terraform_data" "a" { count = 2 }' });
  const { directory } = site;
  const store = localBackend({ directory }).store("default");
  const journalDirectory = join(directory, ".terraform/journal");
  const session = await openState({ store, journalDirectory, access: "write", lock: false });
  await session.addDoubts([{ address: "terraform_data.a[1]" }]);
  await session.close();
  return site;
}

test("every way of looking at a plan names what is in doubt", async () => {
  const { ok, yuba, read } = await doubted();
  for (const line of ["plan -compact-warnings -out=p", "plan -summary -compact-warnings", "show p"])
    expect(await ok(line)).toMatch(/In doubt: [^]*terraform_data\.a\[1\]/);
  for (const line of ["plan -json", "why terraform_data.a[0]", "why terraform_data.a[0] p"])
    expect(Object.values(await yuba(line)).join()).toMatch(/never got the answer:\W+n? *terraform_data\.a\[1\]/);
  for (const line of ["show -json p", "why -json terraform_data.a[0] p"])
    expect(JSON.parse(await ok(line)).in_doubt).toEqual(["terraform_data.a[1]"]);
  await ok("view -out=page.html p");
  expect(read("page.html")).toContain('"inDoubt":["terraform_data.a[1]"]');
});

test("an unattended apply waits for state settle", async () => {
  const { ok, yuba } = await doubted();
  expect(await yuba("apply -auto-approve")).toMatchObject({ code: 1, err: expect.stringContaining("state settle") });
  expect(await ok("state settle")).toBe("terraform_data.a[1]\n");
  expect((await yuba("state settle -all terraform_data.a")).code).toBe(1);
  expect(await ok("state settle terraform_data.a")).toBe("Settled terraform_data.a[1]\n");
  expect(await ok("apply -auto-approve")).toContain("2 added");
});

test("approving at the prompt settles, and declining does not", async () => {
  const { ok, yuba } = await doubted();
  await yuba("apply", { input: "no\n" });
  expect(await ok("state settle")).not.toBe("");
  await ok("apply", { input: "yes\n" });
  expect(await ok("state settle")).toBe("");
});
