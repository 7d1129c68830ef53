// Inputs of extreme size, under a cap on time and memory.
import { rmSync } from "node:fs";
import { need } from "../command.js";
import { ending, reason, type Result } from "./result.js";
import type { Fault, Faults, Rig } from "./rig.js";

/** The cap is on processor time, so that a busy machine changes no verdict; the clock only catches a hang. */
const CAPS = { cpuCap: 20, timeout: 360 };

const times = <T>(n: number, make: (i: number) => T): T[] => Array.from({ length: n }, (_, i) => make(i));
const nest = (n: number, open: string, inner: string, close: string): string =>
  open.repeat(n) + inner + close.repeat(n);
const output = (expression: string | number, rest = ""): { "main.tf": string } => ({
  "main.tf": `output "answer" {\n  value = ${expression}\n}\n${rest}\n`,
});

/** It is first played at size 3, to show that the CLI handles its kind of input at all. */
interface Input {
  readonly size: number;
  readonly files: (n: number) => Record<string, string>;
  /** What the output must equal; n itself by default. */
  readonly answer?: (n: number) => number | boolean;
}

/** These may be refused with an error; an answer, if one comes, must be right. */
const EXCESSIVE: Record<string, Input> = {
  parentheses: { size: 100_000, files: (n) => output(nest(n, "(", `${n}`, ")")) },
  brackets: { size: 100_000, files: (n) => output(`length(${nest(n, "[", "0", "]")})`), answer: () => 1 },
  "json-tfvars": {
    size: 100_000,
    files: (n) => ({
      ...output("length(var.deep)", 'variable "deep" {}'),
      "terraform.tfvars.json": `{"deep": ${nest(n, "[", "0", "]")}}`,
    }),
    answer: () => 1,
  },
  count: {
    size: 1e9,
    files: (n) => output("length(terraform_data.many)", `resource "terraform_data" "many" {\n  count = ${n}\n}`),
  },
  "module-loop": {
    size: Infinity,
    files: (n) => ({
      ...output("module.next.answer", 'module "next" {\n  source = "./inner"\n}'),
      "inner/main.tf": (n < Infinity
        ? output(n)
        : output("module.next.answer", 'module "next" {\n  source = "../inner"\n}'))["main.tf"],
    }),
  },
  "template-loop": {
    size: Infinity,
    files: (n) => ({
      ...output('tonumber(templatefile("self.tftpl", {}))'),
      "self.tftpl": n < Infinity ? `\${${n}}` : '${templatefile("self.tftpl", {})}',
    }),
  },
  "yaml-aliases": {
    size: 10,
    files: (n) => ({
      ...output(`length(flatten(yamldecode(file("bomb.yaml")).level${n}))`),
      "bomb.yaml": [
        "level0: &level0 [x]",
        ...times(n, (i) => `level${i + 1}: &level${i + 1} [${times(10, () => `*level${i}`).join(", ")}]`),
      ].join("\n"),
    }),
    answer: (n) => 10 ** n,
  },
  range: { size: 1e9, files: (n) => output(`length(range(${n}))`) },
  setproduct: {
    size: 1000,
    files: (n) => output(`length(setproduct(range(${n}), range(${n}), range(${n})))`),
    answer: (n) => n ** 3,
  },
};

/** These must give the answer. */
const ORDINARY: Record<string, Input> = {
  regex: { size: 5000, files: (n) => output(`length(regexall("(a+)+b|!", "${"a".repeat(n)}!"))`), answer: () => 1 },
  locals: {
    size: 10_000,
    files: (n) =>
      output(
        `local.step${n}`,
        `locals {\n  step0 = 0\n${times(n, (i) => `  step${i + 1} = local.step${i} + 1\n`).join("")}}`,
      ),
  },
  sum: { size: 3000, files: (n) => output(times(n, () => "1").join(" + ")) },
  or: { size: 3000, files: (n) => output(times(n, (i) => `${i + 1} == ${n}`).join(" || ")), answer: () => true },
  list: {
    size: 200_000,
    files: (n) => ({
      ...output(
        "max(local.all...) + length(toset(local.all))",
        'locals {\n  read = jsondecode(file("list.json"))\n  all  = flatten([concat(local.read, [0]), [0]])\n}',
      ),
      "list.json": JSON.stringify(times(n, (i) => i)),
    }),
    answer: (n) => 2 * n - 1,
  },
  string: {
    size: 20_000_000,
    files: (n) => ({
      ...output(
        'length(file(local_file.copy.id == "" ? "" : local_file.copy.filename))',
        'resource "local_file" "copy" {\n  filename = "copy.txt"\n  content  = file("text.txt")\n}',
      ),
      "text.txt": "x".repeat(n),
    }),
  },
  chain: {
    size: 1000,
    files: (n) => {
      const link = (i: number): string =>
        `resource "terraform_data" "link${i + 1}" {\n  input = ${i ? `terraform_data.link${i}.output` : 0} + 1\n}`;
      return output(`terraform_data.link${n}.output`, times(n, link).join("\n"));
    },
  },
};

/** `init` and `apply` in an emptied folder; the result of the last that ran, and the answer it printed. */
async function attempt(rig: Rig, files: Record<string, string>): Promise<Result & { printed?: string | undefined }> {
  rmSync(rig.box.dir, { recursive: true });
  for (const [name, content] of Object.entries(files)) rig.box.write(name, content);
  const init = await rig.run(["init", "-input=false", "-no-color"], CAPS);
  if (init.exit !== 0) return init;
  const apply = await rig.run(["apply", "-auto-approve", "-input=false", "-no-color"], CAPS);
  return { ...apply, printed: /^answer = (.*)$/m.exec(apply.stdout)?.[1] };
}

const limit =
  ({ size, files, answer = (n) => n }: Input, mayRefuse: boolean): Fault =>
  async (rig) => {
    const small = await attempt(rig, files(3));
    need(
      small.exit === 0 && small.printed === `${answer(3)}`,
      `at size 3 the answer is ${small.printed}${reason(small)}`,
    );
    const result = await attempt(rig, files(size));
    if (mayRefuse && result.exit !== 0) rig.expectError(result);
    else if (rig.expectEnd(result) && rig.expect(result.exit === 0, "must work")) {
      rig.expect(result.printed === `${answer(size)}`, `the answer is ${result.printed} instead of ${answer(size)}`);
    }
    return `${ending(result)}, ${result.cpuSeconds.toFixed(1)} s of CPU, ${result.megabytes} MB${reason(result)}`;
  };

export const limitFaults: Faults = Object.fromEntries([
  ...Object.entries(EXCESSIVE).map(([name, input]) => [`limit-${name}`, limit(input, true)]),
  ...Object.entries(ORDINARY).map(([name, input]) => [`large-${name}`, limit(input, false)]),
]);
