import { formatAddress, formatCallAddress, formatResource } from "@yuba/addresses";
import { error, warning, type Diagnostic } from "@yuba/diagnostics";
import { declarationOf } from "../decide/invocations.js";
import type { PlanInputs, PlanOptions } from "../options.js";
import { checkImportsHaveBlocks } from "../prior/imports.js";
import { checkRemovedAreGone } from "../prior/move-checks.js";
import type { Walked } from "./walk.js";

/** What is wrong with the options, and with what the configuration asks of this kind of plan. */
export function checkRequest({ blueprint }: PlanInputs, options: PlanOptions): Diagnostic[] {
  const {
    mode = "normal",
    refresh = true,
    targets = [],
    excludes = [],
    replace = [],
    generateConfig,
    adopt,
    invoke,
  } = options;
  const conflicts = [
    targets.length > 0 && excludes.length > 0 && "-target and -exclude cannot be used together.",
    invoke &&
      (mode === "destroy" || targets.length + excludes.length + replace.length > 0 || options.allowDeferral) &&
      "-invoke runs one action and changes nothing, so it cannot go with -destroy, -target, -exclude, -replace or deferral.",
    invoke && refresh === "changed" && "-invoke changes nothing, so it cannot take -refresh=changed.",
    mode === "refresh-only" &&
      refresh !== true &&
      "A refresh-only plan must refresh everything, so it cannot take -refresh.",
    mode === "destroy" &&
      refresh === "changed" &&
      "A destroy changes everything, so -refresh=changed would skip nothing.",
    mode !== "normal" && replace.length > 0 && "-replace can be used only in a normal plan.",
    replace.some((address) => address.mode !== "managed") && "Only a managed resource's instance can be replaced.",
  ];
  const refusals = conflicts.flatMap((detail) => (detail ? error("Conflicting options", detail) : []));
  if (invoke && !declarationOf(blueprint, invoke))
    refusals.push(error("No such action", `The configuration declares no ${formatCallAddress(invoke)}.`));
  if (mode === "refresh-only" || adopt || invoke) return refusals;
  return [
    ...refusals,
    ...checkRemovedAreGone(blueprint),
    ...(mode === "normal" ? checkImportsHaveBlocks(blueprint, generateConfig !== undefined) : []),
  ];
}

/** Whether the addresses among the options named anything, which is known only after the walk. */
export function checkFlagsMatched({ scope, decisions, priors }: Walked): Diagnostic[] {
  const { inputs, options, selection, moves } = scope;
  const { targets = [], excludes = [], replace = [] } = options;
  if (scope.focus || (!selection.partial && replace.length === 0)) return [];
  const known = [
    ...decisions.flatMap(({ details }) => details ?? []),
    ...priors.map(({ place }) => place),
    ...moves.instances.values(),
  ];
  const addresses = known.map(({ address }) => address);
  const decided = new Set(decisions.map(({ address }) => address));
  const blocks = [...inputs.blueprint.resources.values()];
  const unmatched = [...targets, ...excludes].filter((selector) => {
    if (!selector.isPattern || addresses.some((address) => selector.contains(address))) return false;
    // What is excluded has no changes to match, and what has no instances yet has no addresses.
    return !(
      (selector.takesWholeBlocks || selection.excluding) &&
      blocks.some(({ module, resource }) => selector.touches(module.configuration.path, resource))
    );
  });
  const keyed = new Set(addresses.filter(({ key }) => key !== undefined).map(formatResource));
  const keyless = replace.map(formatAddress).filter((name) => keyed.has(name) && !decided.has(name));
  const partial =
    "This plan leaves out part of the configuration, so it may not hold every change that is due. Keep -target and -exclude for exceptional cases.";
  return [
    ...unmatched.map(({ text }) =>
      error(
        "Pattern matches nothing",
        `Nothing in the configuration or the state matches ${text}. Check its spelling.`,
      ),
    ),
    ...keyless.map((name) =>
      warning(
        "Nothing to replace without a key",
        `-replace=${name} replaces nothing, because that resource's instances have keys. Name each one with its key.`,
      ),
    ),
    ...(selection.partial ? [warning("Only part of the configuration is planned", partial)] : []),
  ];
}
