/** Adds up counts, member by member. */
export function total<Key extends string>(
  zero: Record<Key, number>,
  all: readonly Readonly<Record<Key, number>>[],
): Record<Key, number> {
  const sum = { ...zero };
  for (const one of all) for (const key in sum) sum[key] += one[key];
  return sum;
}
