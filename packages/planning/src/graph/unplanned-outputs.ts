import { reachable } from "@yuba/dag";
import { join, type Declaration } from "@yuba/evaluator";
import type { Pass } from "../pass.js";
import type { NamedWork } from "./work.js";

const isResource = ({ kind }: Declaration): boolean => kind === "resource";

/**
 * A partial plan leaves out an output that uses anything left out. As in OpenTofu, the apply still brings it up to date
 * when it names those resources directly, and no local, module or check refers to them.
 */
export function unplannedOutputs({ work, options: { selection, purpose }, planning }: Pass): NamedWork[] {
  if (!selection.partial || purpose !== "change") return [];
  const { root, resources, declarations } = planning.inputs.blueprint;
  const changes = work.filter(({ action, after }) => after && action !== "no-op");
  const outputs = [...root.outputs.values()];
  const involved = reachable<Declaration>(
    [
      ...changes.flatMap(({ declaration }) => resources.get(declaration) ?? []),
      ...outputs.flatMap(({ needs }) => needs.filter((need) => !isResource(need))),
      ...declarations.filter(({ kind }) => kind === "check"),
    ],
    ({ needs }) => needs,
  );
  const after = join(changes.map(({ address }) => ({ kind: "instance", address, deferred: false })));
  return outputs.flatMap((declaration): NamedWork[] => {
    if (selection.wants(declaration)) return [];
    const used = declaration.needs
      .filter((need) => involved.has(need))
      .flatMap((need) => [need, ...planning.relations.upstream(need)].filter(isResource));
    const due = used.length > 0 && used.every(selection.wants);
    return due ? [{ kind: "output", subject: declaration.output.name, after }] : [];
  });
}
