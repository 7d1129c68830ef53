variable "customer" { type = string }
variable "replicas" { type = number }

resource "terraform_data" "server" {
  count = var.replicas
  input = "${var.customer}-${count.index}"
}

output "servers" { value = terraform_data.server[*].output }

output "token" {
  value     = "token-of-${var.customer}"
  sensitive = true
}
