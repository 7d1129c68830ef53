import type { CheckResult, CheckStatus } from "@yuba/state";
import { compareStrings } from "@yuba/values";
import type { Blueprint, Declaration } from "./blueprint/declarations.js";

export type RuleGroup = "precondition" | "postcondition" | "validation" | "assertion" | "data";

interface Verdict {
  readonly status: CheckStatus;
  readonly failures: readonly string[];
}

interface Checked {
  readonly kind: CheckResult["kind"];
  readonly groups: readonly RuleGroup[];
  objects?: Map<string, Map<RuleGroup, Verdict>>;
}

export function worstStatus(statuses: readonly CheckStatus[]): CheckStatus {
  return (["error", "fail", "unknown"] as const).find((status) => statuses.includes(status)) ?? "pass";
}

/** How the conditions of a configuration fare in one phase. Whatever is not evaluated stays unknown. */
export class CheckLog {
  readonly #checked = new Map<string, Checked>();

  /** Applying starts with the objects that the plan found, and judges them again. */
  constructor({ declarations }: Blueprint, planned: readonly CheckResult[] = []) {
    for (const declaration of declarations) {
      const checked = checkedOf(declaration);
      if (checked && checked.groups.length > 0) this.#checked.set(declaration.address, checked);
    }
    for (const { address, status, objects = [] } of planned) {
      if (objects.length > 0 || status !== "unknown")
        this.declare(
          { address },
          objects.map((object) => object.address),
        );
    }
  }

  /** Adds to a declaration's instances. With none, it says that they are known, even if there are none. */
  declare({ address }: Pick<Declaration, "address">, objects: Iterable<string>): void {
    const checked = this.#checked.get(address);
    if (!checked) return;
    checked.objects ??= new Map();
    for (const object of objects) if (!checked.objects.has(object)) checked.objects.set(object, new Map());
  }

  has({ address }: Declaration): boolean {
    return this.#checked.has(address);
  }

  record(
    declaration: Declaration,
    object: string,
    group: RuleGroup,
    status: CheckStatus,
    failures: readonly string[] = [],
  ): void {
    this.declare(declaration, [object]);
    this.#checked.get(declaration.address)?.objects?.get(object)?.set(group, { status, failures });
  }

  statusOf({ address }: Declaration, object: string, group: RuleGroup): CheckStatus | undefined {
    return this.#checked.get(address)?.objects?.get(object)?.get(group)?.status;
  }

  results(): CheckResult[] {
    const results = Array.from(this.#checked, ([address, { kind, groups, objects: known }]): CheckResult => {
      if (!known) return { kind, address, status: "unknown" };
      const objects = Array.from(known, ([object, verdicts]) => ({
        address: object,
        status: worstStatus(groups.map((group) => verdicts.get(group)?.status ?? "unknown")),
        failures: [...verdicts.values()].flatMap(({ failures }) => failures).sort(compareStrings),
      }));
      objects.sort((a, b) => compareStrings(a.address, b.address));
      return { kind, address, status: worstStatus(objects.map(({ status }) => status)), objects };
    });
    return results.sort((a, b) => compareStrings(a.address, b.address));
  }
}

function checkedOf(declaration: Declaration): Checked | undefined {
  const group = (name: RuleGroup, present: unknown): RuleGroup[] => (present ? [name] : []);
  switch (declaration.kind) {
    case "resource": {
      const { preconditions, postconditions } = declaration.resource;
      return {
        kind: "resource",
        groups: [...group("precondition", preconditions.length), ...group("postcondition", postconditions.length)],
      };
    }
    case "output":
      return { kind: "output", groups: group("precondition", declaration.output.preconditions.length) };
    case "validation":
      return { kind: "var", groups: ["validation"] };
    case "check":
      return { kind: "check", groups: ["assertion", ...group("data", declaration.check.data)] };
    default:
      return undefined;
  }
}
