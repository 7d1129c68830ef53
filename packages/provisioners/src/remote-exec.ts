import { readFileSync } from "node:fs";
import { error } from "@yuba/diagnostics";
import { resolvePath } from "@yuba/paths";
import { defineBlock, type Provisioner } from "@yuba/providers";
import { listType, stringType, toPlain, type Value } from "@yuba/values";
import { countSet, reporting, type ProvisionerOptions } from "./common.js";

export function remoteExec(options: ProvisionerOptions): Provisioner {
  return {
    schema: defineBlock({
      attributes: { inline: listType(stringType), script: stringType, scripts: listType(stringType) },
    }),
    validate(config) {
      const { least, most } = countSet(config, ["inline", "script", "scripts"]);
      if (least <= 1 && most >= 1) return [];
      return [error("Invalid remote-exec provisioner", 'Set exactly one of "inline", "script" and "scripts".')];
    },
    run: reporting("remote-exec", async (request) => {
      const scripts = scriptsOf(request.config, options.cwd);
      const { withHost } = await import("./ssh/connect.js");
      await withHost(request, options, async (host) => {
        for (const script of scripts) await host.runScript(script, request.onOutput);
      });
    }),
  };
}

function scriptsOf(config: Value, cwd: string): Buffer[] {
  type Texts = readonly (string | null)[] | null;
  const { inline, script, scripts } = toPlain(config) as { inline?: Texts; script?: string | null; scripts?: Texts };
  const [name, texts] = inline ? ["inline", inline] : scripts ? ["scripts", scripts] : ["script", [script]];
  if (!texts.every((text): text is string => Boolean(text)))
    throw new Error(`"${name}" cannot hold null or an empty string.`);
  return inline ? [Buffer.from(`${texts.join("\n")}\n`)] : texts.map((path) => readFileSync(resolvePath(cwd, path)));
}
