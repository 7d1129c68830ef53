import { formatAddress } from "@yuba/addresses";
import { error } from "@yuba/diagnostics";
import type { ImportDeclaration } from "@yuba/evaluator";
import { createScope, parse, partialContent } from "@yuba/hcl";
import { planObject } from "@yuba/lifecycle";
import type { ResourceChange } from "@yuba/plans";
import { decodeBody, locateDiagnostics } from "@yuba/providers";
import { writeResourceBlock } from "./generated-text.js";
import { workFor } from "./graph/from-plan.js";
import { importPrior } from "./imports.js";
import type { Pass } from "./pass.js";

const RESOURCE_FILE = { blocks: [{ type: "resource", labels: ["type", "name"] }] };

/** Imports an object that has no resource block, writes a block for it, and plans with that block. */
export async function planGenerated(pass: Pass, declaration: ImportDeclaration): Promise<void> {
  const { inputs, options, slots } = pass.planning;
  const [target] = (await pass.evaluator.imports(declaration))?.values() ?? [];
  if (!target?.provider) return;
  const { address, provider } = target;
  const name = formatAddress(address);
  if (pass.instances.has(name)) return;
  const schema = inputs.blueprint.schemas.get(provider.source)?.resource("managed", address.type);
  if (!schema)
    return void pass.report([
      error("Invalid resource type", `${provider.source} has no resource type "${address.type}".`, target.range),
    ]);
  const conversation = await pass.converse(address, name, provider, schema, {});
  if (!conversation) return;

  await slots.run(provider.source, name, 0, async () => {
    const imported = await importPrior(pass, { address, name, provider }, conversation, target);
    if (!pass.report(imported.diagnostics) || !imported.value) return;
    const prior = imported.value.live;
    const { name: localName, alias } = declaration.block.provider;
    const reference =
      alias !== undefined ? `${localName}.${alias}` : localName === address.type.split("_")[0] ? undefined : localName;
    const generatedConfig = writeResourceBlock(address, reference, schema.block, prior.value);

    const [block] = partialContent(parse(generatedConfig, options.generateConfig!).value, RESOURCE_FILE).value.blocks;
    const body = partialContent(block!.body, { attributes: [{ name: "provider" }] }).value.rest;
    const config = decodeBody(body, schema.block, createScope({ functions: inputs.settings.functions }));
    const outcome = pass.report(config.diagnostics)
      ? await planObject(conversation, { prior, config: config.value })
      : undefined;
    pass.report(locateDiagnostics(outcome?.diagnostics ?? [], body, name));
    // Even a block that the provider refuses is worth writing out: it is easier to mend than to write.
    const {
      action,
      value: after,
      replacePaths,
    } = outcome?.value ?? { action: "no-op", value: prior.value, replacePaths: [] };
    const change: ResourceChange = {
      address,
      provider,
      action: action === "replace" ? "delete-then-create" : action,
      reason: action === "replace" ? "replace_because_cannot_update" : undefined,
      before: prior.value,
      after,
      replacePaths,
      importing: { id: target.id, identity: target.identity },
      generatedConfig,
    };
    pass.addChange(name, change);
    pass.work.push(workFor(pass, name, change, { stored: imported.value.stored }));
  });
}
