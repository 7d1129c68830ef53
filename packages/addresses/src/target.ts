import {
  formatAddress,
  formatModule,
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
