terraform {
  required_providers {
    files = { source = "example.com/yuba/files" }
  }
}

provider "files" {
  root = abspath("site")
}

variable "pages" {
  default = { index = "Hello, world!", about = "Made by Yuba." }
}

resource "files_file" "page" {
  for_each = var.pages
  path     = "${each.key}.html"
  content  = "<p>${each.value}</p>\n"
}

resource "files_file" "manifest" {
  path    = "manifest.json"
  content = jsonencode({ for page in files_file.page : page.path => page.sha256 })
}

output "site" {
  value = abspath("site")
}
