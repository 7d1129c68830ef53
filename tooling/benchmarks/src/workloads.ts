import type { PeerSet } from "@yuba/conformance";

export type Phase = "validate" | "plan" | "apply" | "replan";

export interface Workload {
  /** How many resource instances it has at scale 1. */
  readonly size: number;
  /** `--scale` does not change it. */
  readonly fixed?: boolean;
  /** How many instances it has at any scale, where `--scale` grows something else. */
  readonly instances?: number;
  readonly peers?: PeerSet;
  /** The speed-up wanted over the faster peer, for each phase that is reported. */
  readonly goal: Readonly<Partial<Record<Phase, number>>>;
  /** Planning flags that only Yuba takes. */
  readonly ownFlags?: readonly string[];
  readonly files: (size: number) => Record<string, string>;
  readonly env?: Readonly<Record<string, string>>;
}

export const WORKLOADS: Readonly<Record<string, Workload>> = {
  // Start-up: a first configuration with three providers.
  small: {
    size: 4,
    fixed: true,
    goal: { validate: 2, plan: 2, apply: 2, replan: 2 },
    files: () => ({
      "main.tf": `
        resource "random_pet" "name" {}
        resource "random_password" "db" { length = 24 }
        resource "tls_private_key" "app" { algorithm = "ED25519" }
        resource "local_file" "settings" {
          filename = "settings.json"
          content  = jsonencode({ name = random_pet.name.id, key = tls_private_key.app.public_key_openssh })
        }`,
    }),
  },

  // Many independent objects through a real gRPC provider.
  wide: {
    size: 2000,
    goal: { plan: 3, apply: 5, replan: 3 },
    files: (size) => ({
      "main.tf": `
        locals {
          items = { for pair in setproduct(range(${size / 100}), range(100)) : join("-", pair) => pair }
        }
        resource "null_resource" "item" {
          for_each = local.items
          triggers = { name = each.key, shelf = each.value[0], slot = each.value[1] }
        }`,
    }),
  },

  // Each instance refers to one instance of another resource.
  indexed: {
    size: 1000,
    goal: { plan: 15, apply: 60, replan: 12 },
    files: (size) => ({
      "main.tf": `
        resource "terraform_data" "network" {
          count = ${size / 2}
          input = { name = "net-\${count.index}", cidr = cidrsubnet("10.0.0.0/8", 16, count.index) }
        }
        resource "terraform_data" "host" {
          count = ${size / 2}
          input = { network = terraform_data.network[count.index].id, name = "host-\${count.index}" }
        }
        output "hosts" { value = length(terraform_data.host[*].id) }`,
    }),
  },

  // Many instances of a module with variables, locals, a nested module and outputs.
  modules: {
    size: 1000,
    goal: { plan: 3, apply: 3, replan: 2.5 },
    files: (size) => ({
      "main.tf": `
        module "team" {
          source = "./team"
          count  = ${size / 5}
          name   = "team-\${count.index}"
          tags   = { cost_centre = count.index % 7 }
        }
        output "gateways" { value = length(module.team[*].gateway) }`,
      "team/main.tf": `
        variable "name" { type = string }
        variable "tags" { type = map(string) }
        module "label" {
          source = "../label"
          parts  = ["acme", var.name, "Prod"]
          tags   = var.tags
        }
        resource "null_resource" "gateway" { triggers = module.label.tags }
        resource "null_resource" "service" {
          for_each = toset(["api", "web", "jobs", "cache"])
          triggers = merge(module.label.tags, { role = each.key, gateway = null_resource.gateway.id })
        }
        output "gateway" { value = null_resource.gateway.id }`,
      "label/main.tf": `
        variable "parts" { type = list(string) }
        variable "tags" { type = map(string) }
        locals {
          clean = [for part in var.parts : lower(replace(part, "/[^a-zA-Z0-9-]/", ""))]
          id    = join("-", compact(local.clean))
        }
        output "tags" { value = merge(var.tags, { Name = local.id, Hash = substr(md5(local.id), 0, 8) }) }`,
    }),
  },

  // Expression evaluation over a large JSON inventory.
  compute: {
    size: 1,
    instances: 1,
    goal: { plan: 8 },
    files: (size) => ({
      "hosts.json": JSON.stringify(
        Array.from({ length: 4000 * size }, (_, i) => ({
          name: `Host-${i}`,
          zone: `z${i % 12}`,
          ports: [22, 80 + (i % 50), 8000 + i],
        })),
      ),
      "main.tf": `
        locals {
          hosts   = { for i, host in jsondecode(file("hosts.json")) : lower(host.name) => merge(host, { ip = cidrhost("10.0.0.0/8", i) }) }
          rules   = flatten([for name, host in local.hosts : [for port in host.ports : { key = format("%s:%05d", name, port), ip = host.ip }]])
          by_zone = { for name, host in local.hosts : host.zone => name... }
          keys    = toset([for rule in local.rules : rule.key if can(regex("[0-4]$", rule.key))])
        }
        resource "terraform_data" "digest" {
          input = sha256(jsonencode([local.rules, local.by_zone, local.keys]))
        }`,
    }),
  },

  // Slow remote operations in three stages. Each lane needs 4 s; waiting for whole stages takes 9 s.
  lanes: {
    size: 9,
    fixed: true,
    goal: { apply: 2 },
    ownFlags: ["-order=instance"],
    files: () => ({
      "main.tf": [0, 1, 2]
        .map(
          (stage) => `
            resource "time_sleep" "stage${stage}" {
              count           = 3
              create_duration = count.index == ${stage} ? "3s" : "500ms"
              triggers        = { after = ${stage ? `time_sleep.stage${stage - 1}[count.index].id` : '"start"'} }
            }`,
        )
        .join("\n"),
    }),
  },

  // The largest provider that people use, with nothing to refresh: no request leaves the machine.
  aws: {
    size: 60,
    peers: "cloud",
    goal: { validate: 8, plan: 6 },
    files: (size) => ({
      "main.tf": `
        provider "aws" {
          region                      = "eu-west-1"
          access_key                  = "test"
          secret_key                  = "test"
          skip_credentials_validation = true
          skip_requesting_account_id  = true
          skip_metadata_api_check     = true
        }
        resource "aws_vpc" "main" {
          count      = ${size / 3}
          cidr_block = cidrsubnet("10.0.0.0/8", 12, count.index)
        }
        resource "aws_subnet" "main" {
          count      = ${size / 3}
          vpc_id     = aws_vpc.main[count.index].id
          cidr_block = cidrsubnet(aws_vpc.main[count.index].cidr_block, 4, 1)
        }
        resource "aws_security_group" "main" {
          count  = ${size / 3}
          vpc_id = aws_vpc.main[count.index].id
          dynamic "ingress" {
            for_each = [22, 80, 443]
            content {
              from_port   = ingress.value
              to_port     = ingress.value
              protocol    = "tcp"
              cidr_blocks = [aws_subnet.main[count.index].cidr_block]
            }
          }
        }`,
    }),
    env: { AWS_ENDPOINT_URL: "http://127.0.0.1:1" },
  },
};
