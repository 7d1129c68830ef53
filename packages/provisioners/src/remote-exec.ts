import { error } from "@yuba/diagnostics";
import { defineBlock, type Provisioner } from "@yuba/providers";
import { listType, stringType } from "@yuba/values";
import { countSet, reporting, type ProvisionerOptions } from "./common.js";

export function remoteExec(_options: ProvisionerOptions): Provisioner {
  return {
    schema: defineBlock({
      attributes: { inline: listType(stringType), script: stringType, scripts: listType(stringType) },
    }),
    validate(config) {
      const { least, most } = countSet(config, ["inline", "script", "scripts"]);
      if (least <= 1 && most >= 1) return [];
      return [error("Invalid remote-exec provisioner", 'Set exactly one of "inline", "script" and "scripts".')];
    },
    run: reporting("remote-exec", () => Promise.reject(new Error("SSH connections are not supported."))),
  };
}
