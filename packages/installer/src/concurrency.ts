export function remembered<K, V>(memory: Map<K, V>, key: K, make: () => V): V {
  if (!memory.has(key)) memory.set(key, make());
  return memory.get(key)!;
}

export const CONCURRENT_DOWNLOADS = 6;
