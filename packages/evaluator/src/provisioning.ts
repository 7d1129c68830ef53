import type { BodyBlock, ProvisionerBlock } from "@yuba/config";
import { overrideBody } from "@yuba/hcl";
import { blockType } from "@yuba/providers";
import { nullValue } from "@yuba/values";
import type { Frame } from "./frame.js";
import type { ProvisionerStep } from "./instance.js";

export function provisionerSteps(
  frame: Frame,
  owner: { readonly provisioners: readonly ProvisionerBlock[]; readonly connection?: BodyBlock },
  when: "create" | "destroy",
): ProvisionerStep[] {
  const { types, connectionSchema } = frame.module.run.options.blueprint.provisioners;
  return owner.provisioners.flatMap((block) => {
    const provisioner = types.get(block.type);
    if (!provisioner || block.when !== when) return [];
    const evaluate: ProvisionerStep["evaluate"] = async () => {
      const [shared, own] = [owner.connection?.body, block.connection?.body];
      const body = shared && own ? overrideBody(shared, own) : (own ?? shared);
      const config = await frame.decode(block.body, provisioner.schema);
      const connection = body ? await frame.decode(body, connectionSchema) : nullValue(blockType(connectionSchema));
      return config && connection && { config, connection };
    };
    return { block, provisioner, evaluate };
  });
}
