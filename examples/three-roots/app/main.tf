terraform {
  backend "local" {}
}

data "terraform_remote_state" "database" {
  backend = "local"
  config  = { path = "../database/terraform.tfstate" }
}

resource "terraform_data" "service" {
  input = data.terraform_remote_state.database.outputs.host
}
