// Common ways to write a configuration that would cost the square of its size if any work were repeated for each
// instance.

type Files = Readonly<Record<string, string>>;

export interface Case {
  /** Applied first. */
  readonly before?: Files;
  readonly files: Files;
  /** The command that is timed, and what it must print. */
  readonly run: readonly string[];
  readonly says: string;
}

type Shape = (size: number) => Case;

const repeat = <T>(n: number, make: (i: number) => T): T[] => Array.from({ length: n }, (_, i) => make(i));
const lines = (n: number, make: (i: number) => string): string => repeat(n, make).join("\n");
const block = (name: string, repetition: string, input: string, more = ""): string =>
  `resource "terraform_data" "${name}" {\n${repetition}\ninput = ${input}\n${more}\n}\n`;
const inventory = (n: number): Files => ({
  "hosts.json": JSON.stringify(Object.fromEntries(repeat(n, (i) => [`h${i}`, { rank: i, zone: `z${i % 5}` }]))),
});
const HOSTS = 'locals {\nhosts = jsondecode(file("hosts.json"))\nnames = keys(local.hosts)\n}\n';
const plans = (add: number, files: Files, ...flags: string[]): Case => ({
  files,
  run: ["plan", ...flags],
  says: `Plan: ${add} to add`,
});
const applies = (add: number, files: Files): Case => ({
  files,
  run: ["apply", "-auto-approve"],
  says: `Resources: ${add} added`,
});
const keeps = (before: Files, files: Files): Case => ({
  before,
  files,
  run: ["plan"],
  says: "0 to add, 0 to change, 0 to destroy",
});

/** An argument of a block with one instance for each host. */
function perHost(input: string, more = ""): Shape {
  return (n) => plans(n, { ...inventory(n), "main.tf": HOSTS + more + block("b", "for_each = local.hosts", input) });
}

/** An argument of a counted block that uses all of another one. */
function perPeer(input: string): Shape {
  return (n) =>
    applies(2 * n, { "main.tf": block("a", `count = ${n}`, "count.index") + block("b", `count = ${n}`, input) });
}

/** An argument of a block with one instance for each file of a folder. */
function perFile(input: string): Shape {
  return (n) =>
    applies(n, {
      ...Object.fromEntries(repeat(n, (i) => [`site/${i % 20}/${i}.html`, `page ${i}`])),
      "main.tf": block("b", 'count = length(fileset("site", "**"))', input),
    });
}

/** A module with one instance for each host, which is handed all of them. */
function perModule(argument: string, module: string): Shape {
  return (n) =>
    plans(n, {
      ...inventory(n),
      "main.tf": `${HOSTS}module "m" {\nsource = "./m"\nfor_each = local.hosts\nname = each.key\nall = ${argument}\n}`,
      "m/main.tf": `variable "name" {}\n${module}`,
    });
}

const HOST_TYPE = 'map(object({ rank = number, zone = string, size = optional(string, "s") }))';
const USES_ALL = block("b", "", "var.all[var.name]");
const ONE = { "m/main.tf": block("a", "", "1") };
const called = (repetition: string): string => `module "m" {\nsource = "./m"\n${repetition}\n}\n`;
const moved = (from: string, to: string): string => `moved {\nfrom = ${from}\nto = ${to}\n}`;

export const SHAPES: Readonly<Record<string, Shape>> = {
  splat: perPeer("element(terraform_data.a[*].id, count.index)"),
  "old-splat": perPeer('"${element(concat(terraform_data.a.*.id, [""]), count.index)}"'),
  "splat-search": perPeer("contains(terraform_data.a[*].id, terraform_data.a[count.index].id)"),
  "loop-over-block": perPeer("[for a in terraform_data.a : a.id][count.index]"),
  "guarded-splat": perPeer("try(coalescelist(terraform_data.a[*].id, [null])[count.index], null)"),
  keys: perHost("sort(keys(local.hosts))[each.value.rank]"),
  search: perHost("[index(local.names, each.key), contains(keys(local.hosts), each.key)]"),
  "set-search": perHost("[setintersection(local.names, [each.key]), setsubtract([each.key], local.names)]"),
  "matching-keys": perHost("matchkeys(values(local.hosts)[*].zone, local.names, [each.key])"),
  merge: perHost("lookup(merge(local.hosts, { spare = {} }), each.key)"),
  spread: perHost("merge([for name, host in local.hosts : { (name) = host.zone }]...)[each.key]"),
  "filter-by-zone": perHost("length([for host in local.hosts : host if host.zone == each.value.zone])"),
  "filter-by-key": perHost("one([for name, host in local.hosts : host.zone if name == each.key && host.rank >= 0])"),
  conditional: perHost("(each.value.rank < 0 ? {} : local.hosts)[each.key]"),
  "sensitive-map": perHost("values(local.secret)[each.value.rank]", "locals { secret = sensitive(local.hosts) }\n"),
  "sensitive-parts": perHost(
    "length(jsonencode(local.parts))",
    "locals { parts = { for name, host in local.hosts : name => sensitive(host.zone) } }\n",
  ),
  "decoded-file": perHost('jsondecode(file("hosts.json"))[each.key]'),
  "loop-over-file": perHost('{ for name, host in jsondecode(file("hosts.json")) : name => host.zone }[each.key]'),
  "file-digest": perHost('filebase64sha256("hosts.json")'),
  "decoded-template": perHost('jsondecode(templatefile("hosts.json", {}))[each.key]'),
  "file-by-index": perFile('element(tolist(fileset("site", "**")), count.index)'),
  "folder-digest": perFile('sha1(join("", [for name in fileset("site", "**") : filesha1("site/${name}")]))'),
  "provider-function": perHost(
    "length(provider::terraform::decode_tfvars(provider::terraform::encode_tfvars(local.hosts)))",
    'terraform {\nrequired_providers {\nterraform = { source = "terraform.io/builtin/terraform" }\n}\n}\n',
  ),
  digest: perHost('md5("%{for name in local.names}${name},%{endfor}")'),
  product: (n) =>
    plans(n, {
      "main.tf": block("b", `count = ${n}`, `setproduct(range(${n / 100}), range(10), range(10))[count.index]`),
    }),
  "long-literal": (n) =>
    plans(n, { "main.tf": block("b", `count = ${n}`, `${JSON.stringify(repeat(n, String))}[count.index]`) }),
  "generated-blocks": (n) =>
    plans(n, {
      ...inventory(n),
      "main.tf": lines(n, (i) => block(`b${i}`, "", `jsondecode(file("hosts.json")).h${i}`)),
    }),
  "search-in-loop": (n) =>
    plans(1, {
      ...inventory(n),
      "main.tf": HOSTS + block("b", "", "{ for name, _ in local.hosts : name => index(keys(local.hosts), name) }"),
    }),
  "typed-variable": perModule("local.hosts", `variable "all" { type = ${HOST_TYPE} }\n${USES_ALL}`),
  "typed-wrapper": perModule(
    "{ hosts = local.hosts, own = each.key }",
    `variable "all" { type = object({ hosts = ${HOST_TYPE}, own = string }) }\n${block("b", "", "var.all.hosts[var.name]")}`,
  ),
  "sensitive-variable": perModule("local.hosts", `variable "all" {\ntype = map(any)\nsensitive = true\n}\n${USES_ALL}`),
  "validated-variable": perModule(
    "local.hosts",
    `variable "all" {\ntype = ${HOST_TYPE}\nvalidation {\ncondition = alltrue([for host in var.all : host.rank >= 0])\nerror_message = "No."\n}\n}\n${USES_ALL}`,
  ),
  "local-in-module": perModule(
    "toset(local.names)",
    `variable "all" { type = list(string) }\nlocals { ranks = { for rank, name in var.all : name => rank } }\n${block("b", "", "local.ranks[var.name]")}\noutput "ranks" { value = local.ranks }`,
  ),
  "module-outputs": (n) =>
    applies(2 * n, {
      "m/main.tf": `${block("a", "", "1")}output "id" { value = terraform_data.a.id }`,
      "main.tf": called(`count = ${n}`) + block("b", `count = ${n}`, "element(module.m[*].id, count.index)"),
    }),
  "set-of-unknowns": (n) =>
    applies(n + 1, {
      "main.tf":
        block("a", `count = ${n}`, "1") + block("b", "", 'toset([for i, a in terraform_data.a : "${i}-${a.id}"])'),
    }),
  "moved-keys": (n) =>
    keeps(
      { "main.tf": block("b", `count = ${n}`, "1") },
      {
        ...inventory(n),
        "main.tf":
          HOSTS +
          block("b", "for_each = local.hosts", "1") +
          lines(n, (i) => moved(`terraform_data.b[${i}]`, `terraform_data.b["h${i}"]`)),
      },
    ),
  "moved-modules": (n) =>
    keeps(
      { ...ONE, "main.tf": called(`count = ${n}`) },
      {
        ...inventory(n),
        "main.tf":
          HOSTS + called("for_each = local.hosts") + lines(n, (i) => moved(`module.m[${i}]`, `module.m["h${i}"]`)),
      },
    ),
  "moved-into-modules": (n) =>
    keeps(
      { "main.tf": block("a", `count = ${n}`, "1") },
      {
        ...ONE,
        "main.tf":
          called(`count = ${n}`) + lines(n, (i) => moved(`terraform_data.a[${i}]`, `module.m[${i}].terraform_data.a`)),
      },
    ),
  removed: (n) =>
    keeps(
      { "main.tf": lines(n, (i) => block(`a${i}`, "", "1")) },
      { "main.tf": lines(n, (i) => `removed {\nfrom = terraform_data.a${i}\nlifecycle { destroy = false }\n}`) },
    ),
  imports: (n) => ({
    files: {
      "main.tf":
        block("a", `count = ${n}`, "null") + lines(n, (i) => `import {\nto = terraform_data.a[${i}]\nid = "i${i}"\n}`),
    },
    run: ["plan"],
    says: `${n} to import`,
  }),
  triggers: (n) =>
    applies(2 * n, {
      "main.tf":
        block("a", `count = ${n}`, "1") +
        block("b", `count = ${n}`, "1", "lifecycle { replace_triggered_by = [terraform_data.a] }"),
    }),
  targets: (n) =>
    plans(
      n,
      { ...ONE, "main.tf": called(`count = ${2 * n}`), targets: lines(n, (i) => `module.m[${2 * i}]`) },
      "-target-file=targets",
    ),
  exclusions: (n) =>
    plans(
      n / 2,
      { "main.tf": lines(n, (i) => block(`a${i}`, "", "1")), spared: lines(n / 2, (i) => `terraform_data.a${i}`) },
      "-exclude-file=spared",
    ),
};
