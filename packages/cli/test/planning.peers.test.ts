// What Yuba's planning has and OpenTofu's lacks. Each leaves a state in which OpenTofu finds nothing to do.
import { jsonLines } from "./harness.js";
import { changing, realProject } from "./peers.js";

const SITE = `
variable "length" { default = 2 }
resource "random_pet" "name" { length = var.length }
resource "local_file" "page" {
  filename = "page.txt"
  content  = random_pet.name.id
}
resource "local_file" "other" {
  filename = "other.txt"
  content  = "other"
}`;

test("unknown counts, keys and provider settings are deferred, and converge", async () => {
  const site = await realProject(`
    variable "seed" { default = "a" }
    resource "random_integer" "size" {
      min     = 2
      max     = 2
      keepers = { seed = var.seed }
    }
    resource "random_pet" "node" { count = random_integer.size.result }
    resource "local_file" "node" {
      for_each = toset([for at, pet in random_pet.node : "\${at}-\${pet.id}"])
      filename = each.key
      content  = each.key
    }
    provider "tls" {
      proxy { url = "http://127.0.0.1:\${random_integer.size.result}" }
    }
    resource "tls_private_key" "key" { algorithm = "ED25519" }`);
  expect(await site.yuba("plan")).toMatchObject({ code: 1, err: expect.stringContaining("-allow-deferral") });
  expect(await site.ok("plan -allow-deferral")).toContain("random_pet.node[*]");
  const { deferred_changes: deferred } = await site.planned("-allow-deferral");
  expect(Object.fromEntries(deferred.map(({ resource_change, reason }) => [resource_change.address, reason]))).toEqual({
    "local_file.node[*]": expect.stringMatching(/instance_count_unknown|deferred_prereq/),
    "random_pet.node[*]": "instance_count_unknown",
    "tls_private_key.key": "provider_config_unknown",
  });
  expect(await site.ok("apply -converge -auto-approve")).toContain("6 added");
  site.expectOpenTofuToAgree();

  expect(changing(await site.planned("-allow-deferral -var seed=b"))).toEqual(["delete,create random_integer.size"]);
  await site.ok("apply -converge -auto-approve -var seed=b");
  site.expectOpenTofuToAgree("-var", "seed=b");
});

test("a round that brings nothing nearer ends -converge", async () => {
  const site = await realProject('resource "null_resource" "a" { for_each = toset([uuid()]) }');
  expect(await site.yuba("apply -converge -auto-approve")).toMatchObject({
    code: 1,
    err: expect.stringContaining("Cannot converge"),
  });
});

test("why traces a replacement to a variable, and a creation to drift", async () => {
  const site = await realProject(SITE);
  await site.ok("apply -auto-approve");
  site.write("other.txt", "edited");
  await site.ok("plan -out=p -var length=3");
  expect(await site.ok("why local_file.page p")).toMatch(
    /page is replaced[^]*content is unknown[^]*random_pet.name is replaced[^]*var.length.*\(main.tf:2\)/,
  );
  expect(JSON.parse(await site.ok("why -json local_file.other p")).changes).toMatchObject([
    { because: [{ kind: "drift" }] },
  ]);
  await site.ok("apply p");
  site.expectOpenTofuToAgree("-var", "length=3");
});

test("a summary puts replacements first, with what forces them", async () => {
  const site = await realProject(SITE);
  await site.ok("apply -auto-approve");
  site.write(
    "more.tf",
    'resource "local_file" "added" {\n for_each = toset(["<b>|"])\n filename = "b"\n content = ""\n}',
  );
  expect(await site.ok("plan -summary -var length=3")).toMatch(/random_pet.name.*length[^]*local_file.added/);
  expect((await site.ok("plan -summary -format=markdown")).replace(/`.*`/g, "")).not.toContain("<b>");
  await site.ok("apply -summary -auto-approve");
  site.expectOpenTofuToAgree();
});

test("-refresh=changed reads only what would change and what that depends on", async () => {
  const site = await realProject(SITE);
  await site.ok("apply -auto-approve");
  site.write("main.tf", SITE.replace("page.txt", "moved.txt"));
  const said = await site.ok("plan -refresh=changed -out=p");
  expect(said.match(/^\S+(?=: Refreshing)/gm).sort()).toEqual(["local_file.page", "random_pet.name"]);
  expect(said).toMatch(/Skipped refreshing 1 /);
  await site.ok("apply p");
  site.expectOpenTofuToAgree();
});

test("patterns select across module instances", async () => {
  const site = await realProject('module "app" {\n source = "./app"\n count = 2\n}', {
    "app/main.tf": 'resource "random_pet" "a" {}\nresource "null_resource" "b" {}',
  });
  const both = (name) => [0, 1].map((at) => `create module.app[${at}].${name}`);
  expect(changing(await site.planned("-exclude=module.app[*].random_pet.*"))).toEqual(both("null_resource.b"));
  expect(changing(await site.planned("-target=module.app[*].random_pet.*"))).toEqual(both("random_pet.a"));
  await site.ok("apply p");
  expect(await site.yuba("plan -target=module.app[*].tls_*.*")).toMatchObject({
    code: 1,
    err: expect.stringContaining("tls_*"),
  });
  await site.ok("apply -auto-approve -target=module.*.null_resource.*");
  site.expectOpenTofuToAgree();
});

test("a provider's limit holds back only that provider", async () => {
  const site = await realProject(`
    data "external" "slow" {
      count   = 5
      program = ["sh", "-c", "echo 1 >> calls; sleep 0.3; echo -1 >> calls; echo {}"]
    }
    resource "null_resource" "free" {
      count = 4
      provisioner "local-exec" { command = "touch at\${count.index}; for i in $(seq 200); do [ $(ls at? | wc -l) = 4 ] && exit; sleep 0.1; done; exit 1" }
    }`);
  await site.ok("apply -auto-approve -provider-parallelism=external=2");
  let running = 0;
  expect(Math.max(...jsonLines(site.read("calls")).map((step) => (running += step)))).toBeLessThanOrEqual(2);
  site.expectOpenTofuToAgree();
});
