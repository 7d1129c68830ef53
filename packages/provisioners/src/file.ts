import { statSync } from "node:fs";
import { error } from "@yuba/diagnostics";
import { defineBlock, type Provisioner } from "@yuba/providers";
import { stringType, toPlain } from "@yuba/values";
import { countSet, localPath, reporting, type ProvisionerOptions } from "./common.js";

export function file(options: ProvisionerOptions): Provisioner {
  return {
    schema: defineBlock({
      attributes: { source: stringType, content: stringType, destination: { type: stringType, required: true } },
    }),
    validate(config) {
      const { least, most } = countSet(config, ["source", "content"]);
      if (least <= 1 && most >= 1) return [];
      return [error("Invalid file provisioner", 'Set exactly one of "source" and "content".')];
    },
    run: reporting("file", async (request) => {
      const { source, content, destination } = toPlain(request.config) as Record<string, string | null | undefined>;
      if (!destination) throw new Error('"destination" must not be empty.');
      if (!source && typeof content !== "string") throw new Error('Set "source" or "content".');
      const path = source ? localPath(source, options) : undefined;
      const isFolder = path !== undefined && statSync(path).isDirectory();
      const { withHost } = await import("./ssh/connect.js");
      await withHost(request, options, (host) =>
        // As with rsync, a slash at the end stands for what the folder holds.
        isFolder
          ? host.uploadFolder(path, destination, /(^|[/\\])\.$|[/\\]$/.test(source!))
          : host.upload(path ?? Buffer.from(content!), destination),
      );
    }),
  };
}
