import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { applyObject, deleteObject, planObject, readData } from "@yuba/lifecycle";
import { toPlain } from "@yuba/values";
import { factoryOf, folder, valueOf } from "./support.js";

test("with @yuba/lifecycle, a real provider manages a resource and reads a data source, with no HCL", async () => {
  const providerName = "hashicorp/local";
  const home = join(process.env.YUBA_PEERS, "mirror/registry.opentofu.org", providerName);
  const binary = readdirSync(home, { recursive: true }).find((name) => name.includes("terraform-provider-"));
  const provider = factoryOf(join(home, binary), { name: providerName })();
  const schemas = await provider.schema();
  await provider.configure(valueOf(schemas.provider, {}));
  const [file, source] = ["managed", "data"].map((mode) => ({
    provider,
    providerName,
    type: "local_file",
    address: "my file",
    schema: schemas.resource(mode, "local_file"),
  }));

  const filename = join(folder(), "note.txt");
  const config = valueOf(file.schema.block, { filename, content: "hello" });
  const { value: planned } = await planObject(file, { config });
  const { value: object } = await applyObject(file, { config, planned });
  const { value: read } = await readData(source, valueOf(source.schema.block, { filename }));
  expect(toPlain(read).content).toBe("hello");
  await deleteObject(file, object);
  expect(existsSync(filename)).toBe(false);
});
