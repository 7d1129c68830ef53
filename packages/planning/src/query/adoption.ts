import { formatAddress, formatKey, formatResourceName, type CallAddress } from "@yuba/addresses";
import type { CallDeclaration } from "@yuba/evaluator";
import { format, formatValue } from "@yuba/hcl";
import type { ListedObject } from "@yuba/providers";
import { decodeUntypedJson, isMapping, type Value } from "@yuba/values";
import { writeResourceBlock } from "../decide/generated-text.js";
import type { Scope } from "../scope.js";
import type { Searched } from "./search.js";

/** An existing object. Its `value`, with sensitive marks, is there if its list sets `include_resource`. */
export interface FoundObject extends ListedObject {
  /** The address of the instance that the state has it as, or that an earlier result has generated for it. */
  readonly managedAs?: string;
  /** The blocks that would bring it under management. */
  readonly generated?: { readonly resource: string; readonly import: string };
}

/** What one instance of a `list` block found. */
export interface Listing {
  readonly address: CallAddress;
  readonly objects: readonly FoundObject[];
}

/** Gives found objects their blocks, so that no object gets two addresses and no address two objects. */
export class Adoption {
  readonly #scope: Scope;
  readonly #managed = new Map<string, string>();
  readonly #names: Set<string>;
  readonly #counts = new Map<CallDeclaration, number>();

  constructor(scope: Scope) {
    this.#scope = scope;
    this.#names = new Set(scope.inputs.blueprint.root.resources.keys());
    for (const [name, { address, current }] of scope.moves.instances) {
      if (address.module.length === 0) this.#names.add(formatResourceName(address));
      if (current?.identity) this.#managed.set(keyOf(address.type, decodeUntypedJson(current.identity.json)), name);
    }
  }

  adopt(declaration: CallDeclaration, { address, manager, objects }: Searched): Listing {
    const { type, provider } = declaration.call;
    const { block } = this.#scope.inputs.blueprint.schemas.get(manager.source)!.resource("managed", type)!;
    const reference =
      provider.name + (provider.alias === undefined ? "" : `.${provider.alias}`) + formatKey(manager.key);
    const adopted = objects.map(({ config, ...object }): FoundObject => {
      const key = keyOf(type, object.identity.value);
      const managedAs = this.#managed.get(key);
      if (managedAs !== undefined || !config) return { ...object, managedAs };
      const target = { mode: "managed", type, name: this.#freeName(declaration), module: [], key: undefined } as const;
      this.#managed.set(key, formatAddress(target));
      const lines = [
        "import {",
        `to = ${formatAddress(target)}`,
        `provider = ${reference}`,
        `identity = ${formatValue(object.identity.value)}`,
        "}",
      ];
      const resource = writeResourceBlock(target, reference, block, config);
      return { ...object, generated: { resource, import: format(lines.join("\n")).value.trimEnd() } };
    });
    return { address, objects: adopted };
  }

  #freeName(declaration: CallDeclaration): string {
    const { type, name } = declaration.call;
    let count = this.#counts.get(declaration) ?? 0;
    while (this.#names.has(`${type}.${name}_${count}`)) count++;
    this.#counts.set(declaration, count);
    this.#names.add(`${type}.${name}_${count}`);
    return `${name}_${count}`;
  }
}

/** A stored identity has lost its types, so its text is compared. */
function keyOf(type: string, identity: Value): string {
  const given = isMapping(identity) ? [...identity.entries].filter(([, part]) => part.kind !== "null") : [];
  return JSON.stringify([type, ...given.map(([name, part]) => `${name}=${formatValue(part)}`).sort()]);
}
