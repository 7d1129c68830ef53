terraform {
  backend "local" {}
}

variable "region" {
  default = "south"
}

resource "terraform_data" "vpc" {
  triggers_replace = var.region
}

output "vpc_id" {
  value = terraform_data.vpc.id
}

output "domain" {
  value = "example.internal"
}
