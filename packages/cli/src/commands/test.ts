import { junitXml, runTests } from "@yuba/testing";
import { engineFor } from "../engine.js";
import { writePrivate } from "../files.js";
import { AlreadyReported, type Invocation } from "../invocation.js";

export async function test(cli: Invocation): Promise<number> {
  const { flags, view } = cli;
  const signal = cli.takeSignal();
  const report = flags.text("junit-xml");
  // A path that will not do is found out before the tests run, and no earlier report is left to be taken for this one.
  if (report) writePrivate(cli, report, "JUnit report", "");
  const outcome = await runTests(engineFor(cli, { askVariable: undefined }), {
    testDirectory: flags.text("test-directory"),
    filter: flags.all("filter"),
    verbose: flags.bool("verbose"),
    signal,
    abandon: cli.io.quit,
    onEvent: (event) => view.test?.(event),
  });
  if (!outcome.ok) {
    view.diagnostics(outcome.diagnostics);
    throw new AlreadyReported();
  }
  view.test?.({ type: "concluded", ...outcome.value });
  if (report) writePrivate(cli, report, "JUnit report", junitXml(outcome.value));
  return outcome.value.status === "pass" && !signal?.aborted ? 0 : 1;
}
