import { diagnosticsOf, hasErrors, warning, type Diagnostic } from "@yuba/diagnostics";
import type { TestBed } from "@yuba/engine";
import { atBench } from "./bench.js";
import { isFromCheck } from "./expectations.js";
import type { CleanupResult } from "./results.js";
import type { Sandbox } from "./sandbox.js";
import { leftoversOf, saveLeftovers } from "./storage.js";
import type { Subject } from "./subject.js";

/** Destroys what a sandbox holds, as the last run that applied to it had it, and saves whatever remains. */
export async function cleanUp(bed: TestBed, sandbox: Sandbox, subject: Subject): Promise<CleanupResult> {
  const isEmpty = leftoversOf(sandbox.state.instances).length === 0;
  const diagnostics = isEmpty ? [] : await destroy(bed, sandbox, subject).catch(diagnosticsOf);
  const { instances } = sandbox.state;
  const stranded = [...sandbox.real].filter(([name]) => !instances.has(name));
  const state = { ...sandbox.state, instances: new Map([...instances, ...stranded]) };
  const saved = leftoversOf(state.instances).length > 0 ? saveLeftovers(bed, state) : undefined;
  const unclosed = await sandbox.close(saved !== undefined && !saved.value).then(() => [], diagnosticsOf);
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
function destroy(bed: TestBed, sandbox: Sandbox, subject: Subject): Promise<readonly Diagnostic[]> {
  return atBench(bed, subject, sandbox, undefined, async (bench) => {
    const { value: plan, diagnostics } = await bench.plan({ mode: "destroy" });
    const applied = plan && !hasErrors(diagnostics) ? (await bench.apply(plan)).diagnostics : [];
    return [...diagnostics, ...applied].filter((one) => !isFromCheck(one));
  });
}
