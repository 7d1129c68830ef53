import {
  formatAddress,
  formatModule,
  type InstanceAddress,
  type InstanceKey,
  type ModuleAddress,
  type ProviderAddress,
} from "@yuba/addresses";
import type { Json } from "@yuba/values";
import { list, object, sortedBy } from "./build.js";

interface ModuleNode {
  readonly address: string;
  readonly resources: Json[];
  readonly children: ModuleNode[];
}

/** The members that say which instance one of a module's `resources` is. */
export function instanceMembers(address: InstanceAddress, provider: ProviderAddress): Record<string, InstanceKey> {
  const { mode, type, name, key } = address;
  return { address: formatAddress(address), mode, type, name, index: key, provider_name: provider.source };
}

/** The `root_module` of a state or of planned values. Resources keep their order within each module. */
export function moduleTreeJson(resources: Iterable<readonly [ModuleAddress, Json]>): Json {
  const nodes = new Map<string, ModuleNode>();
  const nodeAt = (module: ModuleAddress): ModuleNode => {
    const address = formatModule(module);
    let node = nodes.get(address);
    if (!node) {
      nodes.set(address, (node = { address, resources: [], children: [] }));
      if (module.length > 0) nodeAt(module.slice(0, -1)).children.push(node);
    }
    return node;
  };
  for (const [module, json] of resources) nodeAt(module).resources.push(json);
  return nodeJson(nodeAt([]));
}

function nodeJson({ address, resources, children }: ModuleNode): Json {
  return object({
    resources: resources.length > 0 ? resources : undefined,
    address: address || undefined,
    child_modules: list(
      sortedBy(children, (child) => child.address),
      nodeJson,
    ),
  });
}
