# Uses only the built-in provider, so there is nothing to download.

variable "names" {
  type    = set(string)
  default = ["world", "Yuba"]
}

module "greeting" {
  source   = "./greeting"
  for_each = var.names
  name     = each.key
}

output "greetings" {
  value = [for greeting in module.greeting : greeting.text]
}
