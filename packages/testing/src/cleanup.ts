import { diagnosticsOf, hasErrors, warning, type Diagnostic } from "@yuba/diagnostics";
import type { TestInputs } from "@yuba/engine";
import { isFromCheck } from "./expectations.js";
import type { CleanupResult } from "./results.js";
import type { TestState } from "./test-state.js";
import { leftoversOf, saveLeftovers } from "./storage.js";
import type { Subject } from "./subject.js";

/** Destroys what a state holds, as the last run that applied to it had it, and saves whatever remains. */
export async function cleanUp(inputs: TestInputs, testState: TestState, subject: Subject): Promise<CleanupResult> {
  const isEmpty = leftoversOf(testState.state.instances).length === 0;
  const diagnostics = isEmpty ? [] : await destroy(testState, subject).catch(diagnosticsOf);
  const { instances } = testState.state;
  const stranded = [...testState.real].filter(([name]) => !instances.has(name));
  const state = { ...testState.state, instances: new Map([...instances, ...stranded]) };
  const saved = leftoversOf(state.instances).length > 0 ? await saveLeftovers(inputs, state) : undefined;
  const unclosed = await testState.close(saved !== undefined && !saved.value).then(() => [], diagnosticsOf);
  const detail =
    "A real provider made these, and a later run mocked or overrode them, so nothing has destroyed them. " +
    `Do that yourself${saved?.value ? `, using their state in ${saved.value}` : ""}, and move that run to a file of its own:` +
    stranded.map(([name]) => `\n  - ${name}`).join("");
  return {
    run: subject.run.name,
    diagnostics: [
      ...diagnostics,
      ...(stranded.length > 0 ? [warning("Real objects were left to a mock", detail)] : []),
      ...(saved?.diagnostics ?? []),
      ...unclosed,
    ],
    leftovers: leftoversOf(instances),
    state,
    savedAs: saved?.value,
  };
}

/** The run has already validated the configuration and judged its checks. */
async function destroy(testState: TestState, subject: Subject): Promise<readonly Diagnostic[]> {
  const { diagnostics, apply } = await testState.plan(subject, { plan: { mode: "destroy" }, validate: false });
  const applied = hasErrors(diagnostics) ? [] : await apply();
  return [...diagnostics, ...applied].filter((one) => !isFromCheck(one));
}
