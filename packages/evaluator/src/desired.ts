import { formatAddress, parseReference, type ProviderAddress } from "@yuba/addresses";
import { error, hasErrors, type Diagnostic } from "@yuba/diagnostics";
import { references, type Step } from "@yuba/hcl";
import {
  attributeAt,
  locateDiagnostics,
  type BlockSchema,
  type ProviderDiagnostic,
  type ResourceSchema,
} from "@yuba/providers";
import { containsMark, formatPath, markedPaths, type Path, type Value } from "@yuba/values";
import { isRepeated } from "./blueprint/uses.js";
import { checkConditions } from "./conditions.js";
import type { Dependency } from "./dependency.js";
import type { Frame } from "./frame.js";
import type { Desired, Instance, ProvisionerStep, Trigger } from "./instance.js";
import { keyFor } from "./namespaces.js";
import { providerMeta } from "./provider-meta.js";
import { provisionerSteps } from "./provisioning.js";

/** Evaluates the parts of a resource's block for one instance, in a frame into which its uses have been gathered. */
export class DesiredInstance implements Desired {
  readonly instance: Instance;
  readonly schema: ResourceSchema;
  readonly provider: ProviderAddress;
  readonly after: Dependency;
  readonly #frame: Frame;

  constructor(instance: Instance, frame: Frame, provider: ProviderAddress, after: Dependency) {
    this.instance = instance;
    this.schema = instance.declaration.schema!;
    this.provider = provider;
    this.after = after;
    this.#frame = frame;
  }

  async config(): Promise<Value | undefined> {
    const { body, mode } = this.instance.declaration.resource;
    const value = await this.#frame.decode(body, this.schema.block);
    if (!value || mode === "ephemeral" || !containsMark(value, "ephemeral")) return value;
    return this.report(misplacedEphemerals(value, this.schema.block)) ? value : undefined;
  }

  meta(): Promise<{ readonly value?: Value } | undefined> {
    return providerMeta(this.#frame, this.provider.source);
  }

  report(diagnostics: readonly ProviderDiagnostic[]): boolean {
    return diagnostics.length === 0 || this.#frame.module.run.report(this.#locate(diagnostics));
  }

  reportRead(diagnostics: readonly ProviderDiagnostic[]): boolean {
    const { module } = this.#frame;
    const check = module.blueprint.checks.get(this.instance.declaration.resource.check ?? "");
    if (!check) return this.report(diagnostics);
    const address = module.addressOf(check);
    const failures = diagnostics
      .filter(({ severity }) => severity === "error")
      .map(({ summary, detail }) => (detail ? `${summary}: ${detail}` : summary));
    module.run.options.checks?.record(
      check,
      address,
      "data",
      hasErrors(diagnostics) ? "fail" : "pass",
      failures.length > 0 ? [failures.join("\n")] : [],
    );
    return module.run.report(
      this.#locate(diagnostics).map((diagnostic) => ({
        ...diagnostic,
        severity: "warning",
        address,
        code: "assertion",
      })),
    );
  }

  async check(group: "precondition" | "postcondition", self?: Value): Promise<boolean> {
    const { declaration, name } = this.instance;
    const { conditions: severity = "error", phase } = this.#frame.module.run.options;
    const conditions = declaration.resource[`${group}s`];
    if (conditions.length === 0 || severity === "skip") return true;
    // OpenTofu skips these when applying, and so stores them as unknown; they are checked here all the same.
    const unrecorded = phase === "apply" && group === "precondition" && declaration.resource.mode === "ephemeral";
    const frame = self ? this.#frame.withSelf(self) : this.#frame;
    return checkConditions(frame, {
      declaration,
      object: name,
      group,
      conditions,
      summary: `Resource ${group} failed`,
      severity,
      unrecorded,
    });
  }

  provisioners(when: "create" | "destroy", self: Value): ProvisionerStep[] {
    return provisionerSteps(this.#frame.withSelf(self), this.instance.declaration.resource, when);
  }

  async triggers(): Promise<Trigger[] | undefined> {
    const { module } = this.#frame;
    const triggers: Trigger[] = [];
    for (const expression of this.instance.declaration.resource.replaceTriggeredBy) {
      const reference = references(expression).find(({ root }) => root !== "count" && root !== "each")!;
      const { subject, rest } = parseReference(reference).value!;
      // Only a managed resource is ever updated or replaced.
      if (subject.kind !== "resource" || subject.resource.mode !== "managed") continue;
      const declaration = module.blueprint.resources.get(`${subject.resource.type}.${subject.resource.name}`)!;
      const kind = declaration.resource.repetition?.kind;
      const computed = subject.key === undefined && rest.length === 0 ? reference.computedIndex : undefined;
      const index = computed && (await this.#frame.evaluate(computed.key));
      const key = index && isRepeated(kind) ? keyFor(kind, index) : subject.key;
      const address = { ...subject.resource, module: module.address, key };
      if (computed && key === undefined) {
        const detail = `This index is not a key of ${formatAddress(address)}.`;
        return module.run.fail(error("Invalid replace_triggered_by expression", detail, expression.range));
      }
      triggers.push({
        declaration,
        address,
        everyInstance: key === undefined,
        path: pathOf(computed?.steps ?? rest),
        range: expression.range,
      });
    }
    return triggers;
  }

  #locate(diagnostics: readonly ProviderDiagnostic[]): Diagnostic[] {
    return locateDiagnostics(diagnostics, this.instance.declaration.resource.body, this.instance.name);
  }
}

function pathOf(steps: readonly Step[]): Path {
  return steps.map((step) =>
    step.kind === "attribute" ? { kind: "attribute", name: step.name } : { kind: "index", key: step.key },
  );
}

export function misplacedEphemerals(config: Value, block: BlockSchema): ProviderDiagnostic[] {
  return markedPaths(config).flatMap(({ path: whole, marks }) => {
    if (!marks.includes("ephemeral")) return [];
    const prefixes = whole.map((_, at) => whole.slice(0, at + 1));
    if (prefixes.some((prefix) => attributeAt(block, prefix)?.writeOnly)) return [];
    const path = prefixes.find((prefix) => attributeAt(block, prefix)) ?? whole;
    const detail = `${formatPath(path).slice(1)} is stored in the plan and the state, so it cannot take an ephemeral value. Only write-only attributes can.`;
    return { ...error("Ephemeral value would be stored", detail), path };
  });
}
