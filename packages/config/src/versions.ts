/**
 * Providers follow semantic versioning strictly, and a prerelease is picked only by its exact version. Modules and
 * `required_version` also allow a leading "v", any count of numbers, and ranges among one version's prereleases.
 */
export type VersionDialect = "provider" | "module";

/** A version of a provider, a module or the language. */
export interface Version {
  /** As written: a missing one counts as zero. */
  readonly numbers: readonly number[];
  readonly prerelease: string;
  readonly metadata: string;
}

/** One comparison of a version constraint, such as `>= 1.2`. */
export interface Constraint {
  readonly operator: "=" | "!=" | ">" | ">=" | "<" | "<=" | "~>";
  readonly version: Version;
}

const VERSION: Readonly<Record<VersionDialect, RegExp>> = {
  provider: /^(\d+(?:\.\d+){0,2})(?:-([\da-z.-]+))?(?:\+([\da-z.-]+))?$/i,
  module: /^v?(\d+(?:\.\d+)*)(?:(?:-|(?=[a-zA-Z~]))([\da-zA-Z~-]+(?:\.[\da-zA-Z~-]+)*))?(?:\+([\da-zA-Z~.-]+))?$/,
};

/** Reads a version such as `1.2.0-beta`; nothing if the text is not one. */
export function parseVersion(text: string, dialect: VersionDialect = "provider"): Version | undefined {
  const [, numbers, prerelease = "", metadata = ""] = VERSION[dialect].exec(text) ?? [];
  return numbers === undefined ? undefined : { numbers: numbers.split(".").map(Number), prerelease, metadata };
}

/** Always with at least three numbers. */
export function formatVersion(version: Version): string {
  return formatNumbers(version, Math.max(3, version.numbers.length));
}

function formatNumbers({ numbers, prerelease, metadata }: Version, length: number): string {
  const core = Array.from({ length }, (_, i) => numbers[i] ?? 0).join(".");
  return core + (prerelease && `-${prerelease}`) + (metadata && `+${metadata}`);
}

/** By precedence: a prerelease comes before its release, and metadata does not count. */
export function compareVersions(a: Version, b: Version): number {
  return compareNumbers(a, b) || comparePrereleases(a.prerelease, b.prerelease);
}

function compareNumbers(a: Version, b: Version, length = Math.max(a.numbers.length, b.numbers.length)): number {
  for (let i = 0; i < length; i++) {
    const order = (a.numbers[i] ?? 0) - (b.numbers[i] ?? 0);
    if (order !== 0) return order;
  }
  return 0;
}

function comparePrereleases(a: string, b: string): number {
  if (a === "" || b === "") return Number(a === "") - Number(b === "");
  const [left, right] = [a.split("."), b.split(".")];
  for (let i = 0; i < Math.min(left.length, right.length); i++) {
    const [x, y] = [left[i]!, right[i]!];
    const [xNumeric, yNumeric] = [/^\d+$/.test(x), /^\d+$/.test(y)];
    if (xNumeric !== yNumeric) return xNumeric ? -1 : 1;
    const order = xNumeric ? Number(x) - Number(y) : Number(x > y) - Number(x < y);
    if (order !== 0) return order;
  }
  return left.length - right.length;
}

/** Reads `>= 1.2, < 2.0`; nothing if it is malformed. For a provider, empty text allows any release. */
export function parseConstraints(text: string, dialect: VersionDialect = "provider"): Constraint[] | undefined {
  if (dialect === "provider" && text.trim() === "") return [];
  const constraints: Constraint[] = [];
  for (const part of text.split(",")) {
    const [, operator = "=", rest = ""] = /^(!=|>=|<=|~>|[=<>])?(.*)$/s.exec(part.trim())!;
    const version = parseVersion(rest.trim(), dialect);
    if (!version) return undefined;
    constraints.push({ operator: operator as Constraint["operator"], version });
  }
  return constraints;
}

/** Whether a version meets all of the constraints. */
export function satisfies(
  version: Version,
  constraints: readonly Constraint[],
  dialect: VersionDialect = "provider",
): boolean {
  if (dialect === "module") return constraints.every((constraint) => moduleAllows(constraint, version));
  const pickable = version.prerelease === "" || constraints.some(({ operator }) => operator === "=");
  return pickable && constraints.every((constraint) => providerAllows(constraint, version));
}

function providerAllows({ operator, version: bound }: Constraint, version: Version): boolean {
  if (operator === "=" || operator === "!=") {
    return (compareVersions(version, bound) === 0 && version.metadata === bound.metadata) === (operator === "=");
  }
  return inRange(operator, bound, version, Math.max(1, bound.numbers.length - 1));
}

function moduleAllows({ operator, version: bound }: Constraint, version: Version): boolean {
  if (operator === "=" || operator === "!=") return (compareVersions(version, bound) === 0) === (operator === "=");
  if (version.prerelease && (!bound.prerelease || compareNumbers(version, bound) !== 0)) return false;
  if (operator === "~>" && bound.prerelease && !version.prerelease) return false;
  return inRange(operator, bound, version, bound.numbers.length - 1);
}

/** `fixed` is how many leading numbers `~>` holds in place. */
function inRange(operator: ">" | ">=" | "<" | "<=" | "~>", bound: Version, version: Version, fixed: number): boolean {
  const order = compareVersions(version, bound);
  switch (operator) {
    case ">":
      return order > 0;
    case ">=":
      return order >= 0;
    case "<":
      return order < 0;
    case "<=":
      return order <= 0;
    case "~>":
      return order >= 0 && compareNumbers(version, bound, fixed) === 0;
  }
}

const OPERATOR_ORDER = [">", ">=", "=", "~> patch", "~>", "<=", "<", "!="];

/** Provider constraints as the lock file writes them: completed, without repeats, and ordered by their bounds. */
export function formatConstraints(constraints: readonly Constraint[]): string {
  const rank = ({ operator, version }: Constraint): number =>
    OPERATOR_ORDER.indexOf(operator === "~>" && version.numbers.length > 2 ? "~> patch" : operator);
  const sorted = [...constraints].sort(
    (a, b) =>
      compareVersions(a.version, b.version) ||
      -Number(a.version.metadata < b.version.metadata) ||
      Number(a.version.metadata > b.version.metadata) ||
      rank(a) - rank(b),
  );
  const texts = sorted.map(({ operator, version }) => {
    const text = operator === "~>" && version.numbers.length < 3 ? formatNumbers(version, 2) : formatVersion(version);
    return operator === "=" ? text : `${operator} ${text}`;
  });
  return [...new Set(texts)].join(", ");
}
