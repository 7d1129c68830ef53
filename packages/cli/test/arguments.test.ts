import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parseFlags } from "../src/args/flags.js";
import { shellWords } from "../src/args/shell-words.js";
import { COMMANDS, findCommand } from "../src/catalog/index.js";
import { project } from "./harness.js";

const parse = (line) => parseFlags(findCommand("apply"), line.split(" "));

test.each([
  [
    "-var a=1 --var=b=x=y",
    [
      ["var", "a=1"],
      ["var", "b=x=y"],
    ],
    [],
  ],
  ["-var -json", [["var", "-json"]], []],
  ["-refresh false", [["refresh", "true"]], ["false"]],
  ["-refresh=changed", [["refresh", "changed"]], []],
  ["saved.plan -no-color", [["no-color", "true"]], ["saved.plan"]],
  ["-- -odd.plan", [], ["-odd.plan"]],
])("%s is read as Go reads it", (line, given, operands) => {
  expect(parse(line)).toEqual({ value: { flags: { given }, operands }, diagnostics: [] });
});

test.each([
  ["-auto-aprove", "Did you mean -auto-approve?"],
  ["-chdir=x", "goes before the command"],
  ["-lock=maybe", "true, false"],
  ["-parallelism=many", "a whole number"],
  ["-lock-timeout=5", "a duration"],
  ["-order=random", "instance, resource"],
  ["-var", "needs a value"],
  ["saved.plan -json", "Flags go before the arguments"],
])("%s is refused", (line, hint) => expect(parse(line).diagnostics[0].detail).toContain(hint));

test.each([
  ["+12", 12],
  ["0x1f", 31],
  ["010", 8],
  ["0b11", 3],
  ["1_000", 1000],
  ["08", undefined],
  ["1e3", undefined],
])("the number %s is %p, as in Go", (text, number) =>
  expect(parse(`-parallelism=${text}`).value.flags.integer("parallelism")).toBe(number),
);

test("a negative duration is no wait, and an empty choice is none", () => {
  const { value, diagnostics } = parse("-lock-timeout=-5s -order=");
  expect([diagnostics, value.flags.milliseconds("lock-timeout"), value.flags.text("order")]).toEqual([
    [],
    0,
    undefined,
  ]);
});

test("the last of a repeated flag wins", () => expect(parse("-lock=F -lock=t").value.flags.bool("lock")).toBe(true));

test("a duration is read in milliseconds", () =>
  expect(parse("-lock-timeout=1m30s").value.flags.milliseconds("lock-timeout")).toBe(90_000));

test.each([
  [`-a  "b c"'d' \\"e ''`, ["-a", "b cd", '"e', ""]],
  [`'a\\b' $HOME`, ["a\\b", "$HOME"]],
  [`"open`, undefined],
])("the words of %s", (text, words) => expect(shellWords(text)).toEqual(words));

test.each([
  ["", 127, "Usage: yuba"],
  ["pln", 1, 'Did you mean "plan"?'],
  ["state lsit", 1, 'Did you mean "list"?'],
  ["state", 1, "replace-provider"],
  ["-no-color plan", 1, "Flag before the command"],
  ["-chdir plan", 1, "-chdir=example"],
  ["-chdir=absent plan", 1, "no directory at absent"],
  ["plan -destroy -refresh-only", 1, "cannot be used with"],
  ["plan -target=a.b -exclude=a.c", 1, "cannot be used with"],
  ["plan -provider-parallelism=3", 1, "name and a number"],
])("yuba %s exits with %d", async (line, code, message) => {
  expect(await project().yuba(line)).toEqual({ code, out: "", err: expect.stringContaining(message) });
});

test("a -var with no name is not quoted back", async () => {
  const { code, err } = await project().yuba("plan -var hunter2");
  expect([code, err.includes("hunter2")]).toEqual([1, false]);
});

test("flags from the environment come first, so typed ones win", async () => {
  const { ok } = project({
    "stack/main.tf": 'variable "a" {}\nvariable "b" {}\noutput "x" { value = "${var.a}|${var.b}" }',
  });
  await ok("-chdir=stack apply -var b=typed", {
    env: { TF_CLI_ARGS_apply: '-auto-approve -var "a=two words" -var b=env' },
  });
  expect(await ok("-chdir=stack output x", { env: { TF_CLI_ARGS: "-raw" } })).toBe("two words|typed");
});

test("-version leads with the name that wrappers look for", async () => {
  expect(await project().ok("-version")).toMatch(/^OpenTofu v1\.13\.0 \(Yuba \d+\.\d+\.\d+\)\non \w+_\w+\n$/);
  expect(await project().ok("version")).toBe(await project().ok("-version"));
});

test("the command reference names every command and flag that -help does, and no others", async () => {
  const { ok } = project();
  const reference = readFileSync(join(__dirname, "../../../docs/commands.md"), "utf8");
  const flagsIn = (text, pattern) => Array.from(text.matchAll(pattern), ([, flag]) => flag);
  const [general, ...parts] = reference.split(/^### /m);
  const common = flagsIn(await ok("-help"), /^ {2}(-[\w-]+)/gm);
  expect(flagsIn(general, /^\| `(-[\w-]+)/gm)).toEqual(expect.arrayContaining(common));
  const sections = new Map(parts.map((part) => [/^`yuba ([a-z -]*[a-z])/.exec(part)[1], part.split(/^## /m)[0]]));
  expect([...sections.keys()].sort()).toEqual(COMMANDS.map(({ name }) => name).sort());
  for (const [name, section] of sections) {
    const help = await ok(`${name} -help`);
    const documented = [
      ...flagsIn(section, /^\| `(-[\w-]+)/gm),
      ...flagsIn(/^Also: .*/m.exec(section)?.[0] ?? "", /`(-[\w-]+)/g),
    ];
    const listed = flagsIn(help, /^ {2}(-[\w-]+)/gm).filter((flag) => !common.includes(flag));
    expect([name, documented.sort()]).toEqual([name, listed.sort()]);
    expect(Math.max(...help.split("\n").map((line) => line.length))).toBeLessThanOrEqual(80);
  }
});

describe("completion", () => {
  test.each([
    ["yuba pl", {}, ["plan"]],
    ["yuba state r", {}, ["rm", "replace-provider"]],
    ["yuba -chdir=. plan -det", {}, ["-detailed-exitcode"]],
    ["yuba plan -order=r", {}, ["-order=resource"]],
    ["yuba plan -var-file=p", { COMP_TYPE: "9" }, ["prod.tfvars"]],
    ["yuba workspace select b", {}, ["blue"]],
    ["yuba nonsense ", {}, []],
  ])("%s", async (line, env, expected) => {
    const { ok } = project({ "prod.tfvars": "", "terraform.tfstate.d/blue/terraform.tfstate": "" });
    expect((await ok("", { env: { COMP_LINE: line, ...env } })).split("\n").filter(Boolean)).toEqual(expected);
  });

  test("is installed once, and removed without a trace", async () => {
    const { ok, home } = project();
    const path = join(home, ".bashrc");
    writeFileSync(path, "alias é=ls\n");
    await ok("-install-autocomplete");
    await ok("-install-autocomplete");
    expect(readFileSync(path, "utf8")).toBe("alias é=ls\ncomplete -o default -C yuba yuba\n");
    await ok("-uninstall-autocomplete");
    expect(readFileSync(path, "utf8")).toBe("alias é=ls\n");
  });
});
