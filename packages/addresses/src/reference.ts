import { error, spanning, type Result, type SourceRange } from "@yuba/diagnostics";
import type { Step, Traversal } from "@yuba/hcl";
import { keyOfStep } from "./parse.js";
import { formatKey, formatResourceName, type InstanceKey, type ResourceMode, type ResourceName } from "./resource.js";

/** What the first steps of a traversal name in a module. */
export type Subject =
  | { readonly kind: "var" | "local" | "count" | "each" | "path" | "terraform" | "tofu"; readonly name: string }
  | { readonly kind: "self" }
  | { readonly kind: "module"; readonly name: string; readonly key: InstanceKey; readonly output?: string }
  | { readonly kind: "resource"; readonly resource: ResourceName; readonly key: InstanceKey };

/** What a reference names, and the steps that it then takes into that value. */
export interface Referent {
  readonly subject: Subject;
  /** The steps into the subject's value. */
  readonly rest: readonly Step[];
  /** The steps that name the subject. */
  readonly range: SourceRange;
}

const RESERVED = new Set(["template", "lazy", "arg"]);

/** Tells what a traversal in an expression refers to. */
export function parseReference({ root, rootRange, steps, range }: Traversal): Result<Referent | undefined> {
  const nameAt = (at: number): string | undefined => (steps[at]?.kind === "attribute" ? steps[at].name : undefined);
  const found = (subject: Subject, used: number): Result<Referent> => ({
    value: { subject, rest: steps.slice(used), range: used ? spanning(rootRange, steps[used - 1]!.range) : rootRange },
    diagnostics: [],
  });
  const refuse = (detail: string): Result<undefined> => ({
    value: undefined,
    diagnostics: [error("Invalid reference", detail, range)],
  });
  const resource = (mode: ResourceMode, type: string | undefined, nameIndex: number): Result<Referent | undefined> => {
    const name = nameAt(nameIndex);
    if (type === undefined || name === undefined) {
      return refuse(
        nameIndex === 0
          ? `"${root}" would be a resource type, and must be followed by a resource's name. If you meant text, put it in quotes. For a variable or a local, write var.${root} or local.${root}.`
          : `Follow "${root}" with a type and a name, as in ${root}.TYPE.NAME.`,
      );
    }
    const key = keyOfStep(steps[nameIndex + 1]);
    return found({ kind: "resource", resource: { mode, type, name }, key }, nameIndex + (key === undefined ? 1 : 2));
  };

  const name = nameAt(0);
  switch (root) {
    case "self":
      return found({ kind: "self" }, 0);
    case "var":
    case "local":
    case "count":
    case "each":
    case "path":
    case "terraform":
    case "tofu":
      if (name === undefined) return refuse(`"${root}" cannot be used whole or indexed. Write ${root}.NAME.`);
      return found({ kind: root, name }, 1);
    case "module": {
      if (name === undefined) return refuse('Follow "module" with the name of a module call, as in module.NAME.');
      const key = keyOfStep(steps[1]);
      const used = key === undefined ? 1 : 2;
      const output = nameAt(used);
      return output === undefined
        ? found({ kind: root, name, key }, used)
        : found({ kind: root, name, key, output }, used + 1);
    }
    case "data":
    case "ephemeral":
      return resource(root, name, 1);
    case "resource":
      return resource("managed", name, 1);
    default:
      if (RESERVED.has(root))
        return refuse(`"${root}" is reserved. For a resource of that type write resource.${root}.NAME.`);
      return resource("managed", root, 0);
  }
}

/** A subject as it would be written in an expression. */
export function formatSubject(subject: Subject): string {
  switch (subject.kind) {
    case "self":
      return "self";
    case "module":
      return `module.${subject.name}${formatKey(subject.key)}${subject.output === undefined ? "" : `.${subject.output}`}`;
    case "resource":
      return formatResourceName(subject.resource) + formatKey(subject.key);
    default:
      return `${subject.kind}.${subject.name}`;
  }
}
