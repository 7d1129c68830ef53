import { Engine } from "@yuba/engine";
import { memoryBackend } from "@yuba/state";

function need({ ok, value, diagnostics }) {
  if (!ok) throw new Error(diagnostics.map(({ summary, detail }) => `${summary}: ${detail}`).join("\n"));
  return value;
}

/** Applies `before`, if there is one, and plans `after`. Each is the text of main.tf, or options for an engine. */
export async function planned({ before = undefined, between = undefined, after, ...options }) {
  const backend = memoryBackend();
  const engine = (step) =>
    new Engine({ backend, ...(typeof step === "string" ? { files: { "main.tf": step } } : step) });
  if (before) need(await engine(before).apply());
  await between?.(engine);
  return need(await engine(after).plan(options));
}

export const dataOf = (page) => JSON.parse(/<script type="application\/json" id="data">(.*?)<\/script>/s.exec(page)[1]);

const SERVICE = `variable "image" {}
variable "subnet" {}
resource "terraform_data" "server" {
  input            = { image = var.image, size = "medium", ports = [80, 443] }
  triggers_replace = var.image
  depends_on       = [var.subnet]
}
resource "terraform_data" "dns" {
  input = terraform_data.server.id
}
output "name" { value = terraform_data.dns.output }
`;

const shop = (extra) => `variable "image" {}
resource "terraform_data" "network" { input = "10.0.0.0/16" }
module "service" {
  source   = "./service"
  for_each = toset(["api", "web"])
  image    = var.image
  subnet   = terraform_data.network.id
}
output "names" { value = [for one in module.service : one.name] }
${extra}`;

/** A small plan with most kinds of change. */
export const SHOP = {
  before: {
    variables: { image: "shop:1.4" },
    files: {
      "service/main.tf": SERVICE,
      "main.tf": shop(`resource "terraform_data" "legacy" { input = terraform_data.network.id }
resource "terraform_data" "logs" {}`),
    },
  },
  after: {
    variables: { image: "shop:1.5" },
    files: {
      "service/main.tf": SERVICE,
      "main.tf": shop(`resource "terraform_data" "cache" {
  count = 2
  input = terraform_data.network.id
}
resource "terraform_data" "audit" {}
moved {
  from = terraform_data.logs
  to   = terraform_data.audit
}`),
    },
  },
};

export const MARKUP = `</script><img src=x onerror="document.title='ran'"><!-- &amp;`;

/** Markup in a module's key, an instance's key, a map's key and a value. */
export const MARKED_UP = {
  after: {
    variables: { text: MARKUP },
    files: {
      "main.tf": `variable "text" {}
        module "m" {
          source   = "./m"
          for_each = toset([var.text])
          text     = var.text
        }
        output "text" { value = var.text }`,
      "m/main.tf": `variable "text" {}
        resource "terraform_data" "a" {
          for_each = toset([var.text])
          input    = { (var.text) = "\${var.text}\\u001b[31m" }
        }`,
    },
  },
};

/** `size` new instances: half in one block, and half in another that waits for all of those. */
export const wide = (size) => ({
  after: `resource "terraform_data" "disk" {
      count = ${size / 2}
      input = { name = "disk-\${count.index}", size = 100, zone = "north" }
    }
    resource "terraform_data" "server" {
      count      = ${size / 2}
      input      = { name = "server-\${count.index}", disk = terraform_data.disk[count.index].id }
      depends_on = [terraform_data.disk]
    }`,
});
