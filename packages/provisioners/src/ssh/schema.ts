import { defineBlock, type BlockSchema } from "@yuba/providers";
import { boolType, numberType, stringType, type Type } from "@yuba/values";

const typed = (type: Type, names: string): Record<string, Type> =>
  Object.fromEntries(names.split(" ").map((name) => [name, type]));

/** WinRM's arguments are here too, so that a configuration which has them still validates and plans. */
export function connectionSchema(): BlockSchema {
  return defineBlock({
    attributes: {
      host: { type: stringType, required: true },
      ...typed(stringType, "type user password timeout script_path target_platform"),
      ...typed(stringType, "private_key certificate host_key agent_identity cacert"),
      ...typed(stringType, "proxy_scheme proxy_host proxy_user_name proxy_user_password"),
      ...typed(stringType, "bastion_host bastion_host_key bastion_user bastion_password"),
      ...typed(stringType, "bastion_private_key bastion_certificate"),
      ...typed(numberType, "port proxy_port bastion_port"),
      ...typed(boolType, "agent https insecure use_ntlm"),
    },
  });
}
