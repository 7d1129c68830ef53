/** A prefix code, by symbol. Each code's bits are reversed, ready to be written lowest first. */
export interface Code {
  readonly lengths: Uint8Array;
  readonly bits: Uint16Array;
}

interface Coin {
  readonly weight: number;
  readonly symbols: readonly number[];
}

/** The best code within a length limit, by package-merge. Ties fall as in Go: by symbol, and packages before symbols. */
export function bestCode(counts: Uint32Array, limit: number): Code {
  const leaves: Coin[] = Array.from(counts, (weight, symbol) => ({ weight, symbols: [symbol] }))
    .filter(({ weight }) => weight > 0)
    .sort((a, b) => a.weight - b.weight);
  let row = leaves;
  for (let level = 1; level < Math.min(limit, leaves.length - 1); level++) {
    const packages: Coin[] = [];
    for (let i = 1; i < row.length; i += 2) {
      const [a, b] = [row[i - 1]!, row[i]!];
      packages.push({ weight: a.weight + b.weight, symbols: a.symbols.concat(b.symbols) });
    }
    row = packages.concat(leaves).sort((a, b) => a.weight - b.weight);
  }
  const lengths = new Uint8Array(counts.length);
  for (const { symbols } of row.slice(0, Math.max(1, 2 * leaves.length - 2)))
    for (const symbol of symbols) lengths[symbol]!++;
  return canonicalCode(lengths);
}

export function canonicalCode(lengths: Uint8Array): Code {
  const bits = new Uint16Array(lengths.length);
  for (let length = 1, next = 0; length <= 15; length++, next <<= 1) {
    lengths.forEach((own, symbol) => {
      if (own !== length) return;
      for (let bit = 0; bit < length; bit++) bits[symbol]! |= ((next >> bit) & 1) << (length - 1 - bit);
      next++;
    });
  }
  return { lengths, bits };
}

export function cost({ lengths }: Code, counts: Uint32Array): number {
  return counts.reduce((total, count, symbol) => total + count * lengths[symbol]!, 0);
}
