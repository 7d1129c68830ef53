import {
  compareVersions,
  formatConstraints,
  formatModuleSource,
  formatVersion,
  parseConstraints,
  parseModuleSource,
  parseVersion,
  satisfies,
} from "../src/index.js";

test.each([
  ["./a/../b/", "local", "./b"],
  ["..\\a", "local", "../a"],
  ["Org/net/aws", "registry", "registry.opentofu.org/Org/net/aws"],
  ["Example.com:443/org/net/aws//a/./b", "registry", "example.com/org/net/aws//a/b"],
  ["github.com/org/repo/a?ref=v1", "remote", "git::https://github.com/org/repo.git//a?ref=v1"],
  ["github.com/org/repo.git//a", "remote", "git::https://github.com/org/repo.git//a"],
  ["git@example.com:org/repo.git?ref=v1&depth=1", "remote", "git::ssh://git@example.com/org/repo.git?depth=1&ref=v1"],
  ["git::https://example.com/r.git//a?ref=x//y", "remote", "git::https://example.com/r.git//a?ref=x//y"],
  ["b.s3.eu-west-1.amazonaws.com/m.zip", "remote", "s3::https://s3.eu-west-1.amazonaws.com/b/m.zip"],
  ["www.googleapis.com/storage/v1/b/m.zip", "remote", "gcs::https://www.googleapis.com/storage/v1/b/m.zip"],
  ["oci://example.com/m?tag=1", "remote", "oci://example.com/m?tag=1"],
  ["/srv/modules/a", "remote", "file:///srv/modules/a"],
])("%s is a %s source: %s", (text, kind, normal) => {
  const { value } = parseModuleSource(text);
  expect([value.kind, formatModuleSource(value)]).toEqual([kind, normal]);
});

test.each([
  ["modules/net", 'write "./modules/net"'],
  ["", "A source is"],
  ["github.com/org", "OWNER/REPOSITORY"],
  ["https://example.com/a.zip//../b", "inside the package"],
])("%j is no source", (text, remedy) => expect(parseModuleSource(text).diagnostics[0].detail).toContain(remedy));

test("versions sort by precedence", () => {
  const ordered = ["0.9.0", "1.0.0-2", "1.0.0-10", "1.0.0-alpha", "1.0.0-alpha.1", "1.0.0-beta", "1.0.0", "1.10.0"];
  const versions = ordered.toReversed().map((text) => parseVersion(text));
  expect(versions.sort(compareVersions).map(formatVersion)).toEqual(ordered);
});

test.each([
  ["1.2.0", "1.2", true, true],
  ["1.9.0", "~> 1.2", true, true],
  ["2.0.0", "~> 1.2", false, false],
  ["1.3.0", "~> 1.2.3", false, false],
  ["2.0.0", "~> 1", false, true],
  ["1.5.0", ">= 1, != 1.5.0", false, false],
  ["2.0.0-rc1", ">= 1", false, false],
  ["2.0.0-rc1", "2.0.0-rc1", true, true],
  ["2.0.0-rc1", "2.0.0-rc1, >= 1", true, false],
  ["2.0.0-rc2", ">= 2.0.0-rc1", false, true],
])("%s meets %j as a provider: %p, as a module: %p", (version, text, ...expected) => {
  const meets = (dialect) => satisfies(parseVersion(version), parseConstraints(text, dialect), dialect);
  expect([meets("provider"), meets("module")]).toEqual(expected);
});

test.each([
  ["v1.0", false, true],
  ["1.0.0.0", false, true],
  ["", true, false],
  ["1.x", false, false],
  [">= 1 < 2", false, false],
  ["=> 1", false, false],
])("%j is well formed for a provider: %p, for a module: %p", (text, ...expected) => {
  expect(["provider", "module"].map((dialect) => parseConstraints(text, dialect) !== undefined)).toEqual(expected);
});

test("constraints have one spelling in a lock file", () => {
  expect(formatConstraints(parseConstraints("<3, ~>2, =2.1, >=2, >= 2.0.0, ~> 2.0.0, != 1.0.0-a"))).toBe(
    "!= 1.0.0-a, >= 2.0.0, ~> 2.0.0, ~> 2.0, 2.1.0, < 3.0.0",
  );
});
