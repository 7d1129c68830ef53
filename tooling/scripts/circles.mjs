/** The circles of imports that real recursion needs, by package: the files under `src`, and why they call one another. */
const RECURSION = {
  evaluator: [
    {
      why: "A value, a resource, a module or a provider is computed by gathering the others that it refers to.",
      files: ["gather.ts", "modules.ts", "named-values.ts", "provider-config.ts", "resources.ts"],
    },
  ],
  hcl: [
    {
      why: "An expression is evaluated by evaluating its parts.",
      files: ["access", "calls", "conditional", "evaluate", "loops", "objects", "operators", "templates"].map(
        (name) => `evaluate/${name}.ts`,
      ),
    },
    {
      why: "An expression may hold a template, and a template expressions.",
      files: ["syntax/expressions.ts", "syntax/templates.ts"],
    },
  ],
};

/** The groups of files that all reach one another. `imports` maps each file to those that it imports. */
function circlesIn(imports) {
  const reach = new Map();
  for (const [file, direct] of imports) {
    const found = new Set(direct);
    for (const other of found) for (const next of imports.get(other) ?? []) found.add(next);
    reach.set(file, found);
  }
  const circleOf = (file) => [...reach.get(file)].filter((other) => reach.get(other)?.has(file));
  return new Set([...imports.keys()].map((file) => spell(circleOf(file))).filter(Boolean));
}

const spell = (files) => files.toSorted().join(", ");

/** Each circle in a package that is not listed above, and each listed one that is no longer there. */
export function circleProblems(name, imports) {
  const found = circlesIn(imports);
  const listed = new Set((RECURSION[name] ?? []).map(({ files }) => spell(files)));
  return [
    ...[...found]
      .filter((circle) => !listed.has(circle))
      .map((circle) => `${name}: these files import one another: ${circle}`),
    ...[...listed]
      .filter((circle) => !found.has(circle) && circle.split(", ").some((file) => imports.has(file)))
      .map((circle) => `${name}: tooling/scripts/circles.mjs lists a circle that is gone: ${circle}`),
  ];
}
