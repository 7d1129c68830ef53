import { error } from "@yuba/diagnostics";
import { defineBlock, type Provisioner } from "@yuba/providers";
import { stringType } from "@yuba/values";
import { countSet, reporting, type ProvisionerOptions } from "./common.js";

export function file(_options: ProvisionerOptions): Provisioner {
  return {
    schema: defineBlock({
      attributes: { source: stringType, content: stringType, destination: { type: stringType, required: true } },
    }),
    validate(config) {
      const { least, most } = countSet(config, ["source", "content"]);
      if (least <= 1 && most >= 1) return [];
      return [error("Invalid file provisioner", 'Set exactly one of "source" and "content".')];
    },
    run: reporting("file", () => Promise.reject(new Error("SSH connections are not supported."))),
  };
}
