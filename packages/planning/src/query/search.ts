import type { CallAddress, ProviderAddress } from "@yuba/addresses";
import { error, warning, type Result } from "@yuba/diagnostics";
import type { CallDeclaration } from "@yuba/evaluator";
import { markSensitive, type ListedObject } from "@yuba/providers";
import {
  boolType,
  boolValue,
  convert,
  numberType,
  numberValue,
  toSafeInteger,
  unmarkDeep,
  type Value,
} from "@yuba/values";
import type { Scope } from "../scope.js";
import { settableParts } from "./settable.js";

const DEFAULT_LIMIT = 100;

/** What a provider found for one instance of a list. An object's `config` is what a block for it should set. */
export interface Searched {
  readonly address: CallAddress;
  readonly manager: ProviderAddress;
  readonly objects: readonly (ListedObject & { readonly config?: Value })[];
}

const FAILED = { value: undefined, diagnostics: [] };

export async function search(
  { evaluator, connections, slots, inputs }: Scope,
  { call, range }: CallDeclaration,
  address: CallAddress,
  supplied: ReadonlyMap<string, Value>,
  withConfig: boolean,
): Promise<Result<Searched | undefined>> {
  const instance = await evaluator.findCall(address, supplied);
  if (typeof instance === "string") return FAILED;
  const config = await instance.config();
  const givenLimit = call.limit ? await instance.evaluate(call.limit) : numberValue(DEFAULT_LIMIT);
  const givenInclude = call.includeResource ? await instance.evaluate(call.includeResource) : boolValue(false);
  if (!config || !givenLimit || !givenInclude) return FAILED;

  const refuse = (detail: string, place = range): Result<undefined> => ({
    value: undefined,
    diagnostics: [error("Unusable list argument", detail, place)],
  });
  const [number, include] = [convert(givenLimit, numberType), convert(givenInclude, boolType)];
  const limit = number.ok && number.value.kind === "number" ? toSafeInteger(number.value.value) : undefined;
  if (limit === undefined || limit < 1) return refuse('"limit" must be a whole number, 1 or more.', call.limit?.range);
  if (!include.ok || include.value.kind !== "bool")
    return refuse('"include_resource" must be true or false.', call.includeResource?.range);
  if (!config.whollyKnown)
    return refuse(
      `Part of the configuration of ${instance.name} is not known. If it uses an object that does not exist yet, apply that first.`,
    );
  const included = include.value.value;

  const { source } = instance.provider;
  const provider = await connections.open(instance.provider);
  if (!provider) return FAILED;
  const block = inputs.blueprint.schemas.get(source)?.resource("managed", call.type)?.block;
  if (!provider.list || !block)
    return {
      value: undefined,
      diagnostics: [error("Provider cannot list", `${source} cannot list "${call.type}".`, call.typeRange)],
    };
  const request = { type: call.type, config: unmarkDeep(config) };
  const objects = await slots.run(source, instance.name, 0, async () => {
    if (!instance.report((await provider.validateList?.(request))?.diagnostics ?? [])) return undefined;
    const answer = await provider.list!({ ...request, limit, includeValues: included || withConfig });
    if (!instance.report(answer.diagnostics)) return undefined;
    const found: Searched["objects"][number][] = [];
    for (const { value, ...object } of answer.objects) {
      const settable =
        withConfig && value
          ? await settableParts(provider, { type: call.type, block, object: value }, inputs.settings.functions)
          : undefined;
      found.push({ ...object, value: included && value ? markSensitive(value, block) : undefined, config: settable });
    }
    return found;
  });
  const cutShort = warning(
    "There may be more objects",
    `${instance.name} stopped at ${limit}. Set "limit" in its block to see more.`,
    range,
  );
  return {
    value: objects && { address, manager: instance.provider, objects },
    diagnostics: !call.limit && objects?.length === limit ? [cutShort] : [],
  };
}
