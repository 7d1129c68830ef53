module "network" {
  source  = "example/network/aws"
  version = "1.4.0" # the bump keeps this comment
}

module "queue" {
  source  = "example/queue/aws"
  version = "3.1.0"
}
