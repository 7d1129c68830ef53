import { jsonLines, project } from "./harness.js";

const FILES = {
  "main.tf": 'output "n" { value = 1 }',
  "spec/setup/main.tf": 'output "n" { value = 2 }',
  "spec/a.tftest.hcl": `run "two" {\nmodule { source = "./spec/setup" }\n}
    run "one" {\nassert {\ncondition = output.n == run.two.n\nerror_message = "not two"\n}\n}`,
};

test("test reports to a person, a stream and a JUnit file at once", async () => {
  const { yuba, read } = project(FILES);
  expect((await yuba("test -test-directory=spec")).err).toContain("Module not installed");
  await yuba("init -test-directory=spec");
  const { code, out, err } = await yuba("test -test-directory=spec -json-into=out.json -junit-xml=out.xml");
  expect(code).toBe(1);
  expect(out).toContain('spec/a.tftest.hcl... fail\n  run "two"... pass\n  run "one"... fail\n');
  expect(err).toContain("not two");
  expect(jsonLines(read("out.json")).filter(({ type }) => type === "diagnostic")).toMatchObject([
    { "@testrun": "one" },
  ]);
  expect(read("out.xml")).toContain('<failure message="not two">');
});

test("validate checks test files unless told not to", async () => {
  const { yuba } = project({ "main.tf": "", "spec/a.tftest.hcl": "nonsense {}" });
  expect((await yuba("validate")).code).toBe(0);
  expect((await yuba("validate -test-directory=spec")).code).toBe(1);
  expect((await yuba("validate -test-directory=spec -no-tests")).code).toBe(0);
});
