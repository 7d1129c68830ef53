// Parsing speed beside @cdktf/hcl2json, and the size of @yuba/hcl. Exits with 1 if either misses its goal.
// Usage: node tooling/benchmarks/hcl.mjs [FILE.tf...]   (with no files, it writes a module of its own)
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { fileURLToPath } from "node:url";
import { gzipSync } from "node:zlib";
import { buildSync } from "esbuild";

const GOALS = { timesFaster: 20, kilobytes: 100 };
const ROUNDS = 20;

const section = (i) => `
variable "rules_${i}" {
  description = "Who may reach service ${i}, and on which ports."
  type        = map(object({ port = number, cidrs = optional(list(string), []) }))
  default     = {}
}

# One server in each zone, so that losing a zone loses no more than one.
resource "aws_instance" "server_${i}" {
  count         = var.enabled && length(var.zones) > 0 ? length(var.zones) : 0
  ami           = data.aws_ami.base.id
  instance_type = lookup(var.sizes, terraform.workspace, "t3.micro")
  subnet_id     = element(aws_subnet.private[*].id, count.index)
  tags          = merge(local.tags, { Name = "\${var.name}-${i}-\${count.index + 1}" })

  user_data = <<-EOT
    #!/bin/sh
    %{for name, rule in var.rules_${i}~}
    allow \${name} \${rule.port}
    %{endfor~}
  EOT

  dynamic "ebs_block_device" {
    for_each = { for disk in var.disks : disk.name => disk if disk.size > ${i} }
    content {
      device_name = ebs_block_device.key
      volume_size = ebs_block_device.value.size
    }
  }
}
`;

const paths = process.argv.slice(2);
const texts =
  paths.length > 0
    ? paths.map((path) => readFileSync(path, "utf8"))
    : Array.from({ length: 30 }, (_, file) => Array.from({ length: 10 }, (_, i) => section(file * 10 + i)).join(""));

const [{ text: bundle }] = buildSync({
  entryPoints: [fileURLToPath(new URL("../../packages/hcl/src/index.ts", import.meta.url))],
  bundle: true,
  minify: true,
  write: false,
  platform: "browser",
  conditions: ["@yuba/source"],
  globalName: "hcl",
}).outputFiles;
const yuba = new Function(`${bundle}; return hcl`)();
const cdktf = createRequire(import.meta.url)("@cdktf/hcl2json");

function parse(text) {
  const { value, diagnostics } = yuba.parse(text, "main.tf");
  if (diagnostics.length > 0) throw new Error(`cannot parse the input: ${diagnostics[0].summary}`);
  return value;
}

/** The best round, in milliseconds, so that neither start-up nor a busy machine counts. */
async function measure(work) {
  let best = Infinity;
  for (let round = 0; round < ROUNDS; round++) {
    const start = performance.now();
    for (const text of texts) await work(text);
    best = Math.min(best, performance.now() - start);
  }
  return best;
}

const parsing = await measure(parse);
const converting = await measure((text) => yuba.toJson(parse(text)));
const peer = await measure((text) => cdktf.parse("main.tf", text));
const kilobytes = gzipSync(bundle).length / 1000;

const size = texts.reduce((sum, text) => sum + Buffer.byteLength(text), 0);
console.log(`${texts.length} files, ${Math.round(size / 1000)} KB, best of ${ROUNDS} rounds`);
console.log(`@cdktf/hcl2json parse     ${peer.toFixed(1)} ms`);
console.log(`@yuba/hcl parse           ${parsing.toFixed(1)} ms, ${Math.floor(peer / parsing)} times as fast`);
console.log(`@yuba/hcl parse + toJson  ${converting.toFixed(1)} ms, ${Math.floor(peer / converting)} times as fast`);
console.log(`@yuba/hcl with its dependencies, minified and gzipped: ${kilobytes.toFixed(1)} KB`);
// hcl2json's Go runtime would keep the process alive.
process.exit(peer / parsing >= GOALS.timesFaster && kilobytes < GOALS.kilobytes ? 0 : 1);
