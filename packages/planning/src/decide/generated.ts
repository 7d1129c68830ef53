import { formatAddress } from "@yuba/addresses";
import { error, hasErrors } from "@yuba/diagnostics";
import type { ImportDeclaration } from "@yuba/evaluator";
import { createScope } from "@yuba/hcl";
import { planObject } from "@yuba/lifecycle";
import { decodeBody, locateDiagnostics } from "@yuba/providers";
import { importPrior } from "../prior/imports.js";
import type { Scope } from "../scope.js";
import { chooseAction } from "./action.js";
import { decisionFor, type Finding } from "./finding.js";
import { bodyOfGenerated, writeResourceBlock } from "./generated-text.js";

/** Imports an object that has no resource block, writes a block for it, and plans with that block. */
export async function decideGenerated(scope: Scope, declaration: ImportDeclaration): Promise<Finding> {
  const { inputs, options, slots, evaluator, connections } = scope;
  const [target] = (await evaluator.imports(declaration))?.values() ?? [];
  if (!target?.provider) return {};
  const { address, provider, id, identity } = target;
  const place = { address, name: formatAddress(address), provider };
  if (scope.moves.instances.has(place.name)) return {};
  const schema = inputs.blueprint.schemas.get(provider.source)?.resource("managed", address.type);
  if (!schema) {
    const detail = `${provider.source} has no resource type "${address.type}".`;
    return { diagnostics: [error("Invalid resource type", detail, target.range)] };
  }
  const conversation = await connections.converse(place, schema, {});
  if (!conversation) return { failed: place.name };

  const finding = await slots.run(provider.source, place.name, 0, async (): Promise<Finding> => {
    const { value: prior, diagnostics: importing } = await importPrior(scope, place, conversation, target);
    if (!prior?.object) return { diagnostics: importing };
    const { live, stored } = prior.object;
    const { name: localName, alias } = declaration.block.provider;
    const reference =
      alias !== undefined ? `${localName}.${alias}` : localName === address.type.split("_")[0] ? undefined : localName;
    const generatedConfig = writeResourceBlock(address, reference, schema.block, live.value);

    const body = bodyOfGenerated(generatedConfig, options.generateConfig!);
    const config = decodeBody(body, schema.block, createScope({ functions: inputs.settings.functions }));
    const outcome = hasErrors(config.diagnostics)
      ? undefined
      : await planObject(conversation, { prior: live, config: config.value });
    // Even a block that the provider refuses is worth writing out: it is easier to mend than to write.
    const { action: planned = "no-op", value: after = live.value, replacePaths = [] } = outcome?.value ?? {};
    const { action, reason } = chooseAction({ planned });
    const details = { reason, before: live.value, after, replacePaths, importing: { id, identity }, generatedConfig };
    return {
      prior,
      decision: decisionFor(scope, place, action, details, { stored }),
      diagnostics: [
        ...importing,
        ...config.diagnostics,
        ...locateDiagnostics(outcome?.diagnostics ?? [], body, place.name),
      ],
    };
  });
  return finding ?? {};
}
