/** Adds up counts, member by member. An optional member is in the sum if any of them has it. */
export function total<Counts extends object>(zero: NoInfer<Counts>, all: readonly Counts[]): Counts {
  const sum = new Map<string, number>(Object.entries(zero));
  for (const one of all) for (const [key, count] of Object.entries(one)) sum.set(key, (sum.get(key) ?? 0) + count);
  return Object.fromEntries(sum) as Counts;
}
