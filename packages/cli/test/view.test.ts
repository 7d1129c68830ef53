import { project, until } from "./harness.js";

const files = { "main.tf": 'variable "name" {}\nresource "terraform_data" "a" { input = var.name }' };

test("view -out writes the page of a saved plan, or of a new one", async () => {
  const { ok, read } = project(files);
  await ok("plan -out=saved -var name=earlier");
  expect(await ok("view -out=a.html saved")).toContain("Wrote the page to a.html.");
  await ok("view -out=b.html -var name=later");
  expect(read("a.html")).toContain('\\"earlier\\"');
  expect(read("b.html")).toContain('\\"later\\"');
});

test.each([
  ["view -out=saved saved", "would overwrite"],
  ["view -out=a.html -port=0 saved", "not both"],
  ["view -out=missing/a.html saved", "Cannot write the page"],
  ["view missing", "Cannot read the plan"],
])("%s is refused", async (line, message) => {
  const { ok, yuba } = project(files);
  await ok("plan -out=saved -var name=x");
  const { code, err } = await yuba(line);
  expect([code, err.replace(/[\s│]+/g, " ")]).toEqual([1, expect.stringContaining(message)]);
});

test("view serves without holding the lock, until it is interrupted", async () => {
  const { ok, start } = project(files);
  const interrupt = new AbortController();
  const { done, seen } = start("view -var name=x", { interrupt: interrupt.signal });
  await until(() => seen.out.includes("Ctrl-C") || seen.err);
  const [url] = /http:\S+/.exec(seen.out);
  expect(await (await fetch(url)).text()).toContain("terraform_data.a");
  await ok("plan -var name=x");
  interrupt.abort();
  expect(await done).toMatchObject({ code: 0, err: "" });
  await expect(fetch(url)).rejects.toThrow();
});
