import {
  formatAddress,
  formatModule,
  formatResource,
  type InstanceAddress,
  type ModuleAddress,
  type ResourceName,
} from "./resource.js";

/** A part of a configuration. Where its last step has no key, it stands for every instance. */
export type Target =
  { readonly kind: "module"; readonly module: ModuleAddress } | ({ readonly kind: "resource" } & InstanceAddress);

/** A target as it would be written. */
export function formatTarget(target: Target): string {
  return target.kind === "module" ? formatModule(target.module) : formatAddress(target);
}

const sameResource = (a: ResourceName, b: ResourceName): boolean =>
  a.mode === b.mode && a.type === b.type && a.name === b.name;

/** Whether a target is an instance, or holds it. */
export function targetContains(target: Target, address: InstanceAddress): boolean {
  const last = target.module.length - 1;
  const withinModule = target.module.every(({ name, key }, i) => {
    const step = address.module[i];
    return step?.name === name && (step.key === key || (target.kind === "module" && i === last && key === undefined));
  });
  if (!withinModule || target.kind === "module") return withinModule;
  return (
    target.module.length === address.module.length &&
    sameResource(target, address) &&
    (target.key === undefined || target.key === address.key)
  );
}

/** Each target that holds an instance, as `formatTarget` writes it, for looking many targets up in an index. */
export function holdersOf(address: InstanceAddress): string[] {
  const modules = address.module.flatMap(({ name }, depth) => [
    address.module.slice(0, depth + 1),
    [...address.module.slice(0, depth), { name, key: undefined }],
  ]);
  return [...new Set([formatAddress(address), formatResource(address), ...[[], ...modules].map(formatModule)])];
}
