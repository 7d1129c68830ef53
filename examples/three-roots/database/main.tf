terraform {
  backend "local" {}
}

data "terraform_remote_state" "network" {
  backend = "local"
  config  = { path = "../network/terraform.tfstate" }
}

resource "terraform_data" "server" {
  triggers_replace = data.terraform_remote_state.network.outputs.vpc_id
}

output "host" {
  value = "${terraform_data.server.id}.${data.terraform_remote_state.network.outputs.domain}"
}
