import { bestCode, canonicalCode, cost, type Code } from "./huffman.js";

/** A byte, or `distance << 9 | length` for a repeat of earlier bytes. */
export type Token = number;

const END_OF_BLOCK = 256;
const LONGEST_STORED_BLOCK = 0xffff;
const LENGTH_ORDER = [16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15];
const FIXED_LITERALS = canonicalCode(new Uint8Array(288).fill(8).fill(9, 144, 256).fill(7, 256, 280));
const FIXED_DISTANCES = canonicalCode(new Uint8Array(30).fill(5));

/** A symbol, and the extra bits that follow it. */
type Coded = readonly [symbol: number, extraCount: number, extra: number];

/** Deflate's scale: `1 << precision` symbols for each power of two. */
function onScale(value: number, precision: number, first: number): Coded {
  const extraCount = Math.max(0, 31 - Math.clz32(value) - precision);
  return [first + (extraCount << precision) + (value >> extraCount), extraCount, value & ((1 << extraCount) - 1)];
}

const codedLength = (token: Token): Coded => ((token & 511) === 258 ? [285, 0, 0] : onScale((token & 511) - 3, 2, 257));
const codedDistance = (token: Token): Coded => onScale((token >> 9) - 1, 1, 0);

/** Code lengths, with runs shortened. */
function runLengths(lengths: readonly number[]): Coded[] {
  const coded: Coded[] = [];
  for (let at = 0; at < lengths.length;) {
    const length = lengths[at]!;
    let left = 0;
    for (; lengths[at] === length; at++) left++;
    if (length !== 0) {
      coded.push([length, 0, 0]);
      left--;
    }
    while (left > 0) {
      const run = left < 3 ? 1 : Math.min(left, length === 0 ? 138 : 6);
      coded.push(
        run === 1 ? [length, 0, 0] : length !== 0 ? [16, 2, run - 3] : run < 11 ? [17, 3, run - 3] : [18, 7, run - 11],
      );
      left -= run;
    }
  }
  return coded;
}

function usedLengths(lengths: Iterable<number>, atLeast: number): number[] {
  const used = [...lengths];
  while (used.length > atLeast && used.at(-1) === 0) used.pop();
  return used;
}

/** Writes the blocks of RFC 1951, each in the smallest of its three forms. */
export class BlockWriter {
  readonly #bytes: Buffer;
  #length = 0;
  #pending = 0;
  #pendingCount = 0;

  constructor(inputLength: number) {
    this.#bytes = Buffer.alloc(inputLength * 2 + 64);
  }

  written(): Buffer {
    return this.#bytes.subarray(0, this.#length);
  }

  #put(bits: number, count: number): void {
    this.#pending |= bits << this.#pendingCount;
    for (this.#pendingCount += count; this.#pendingCount >= 8; this.#pendingCount -= 8) {
      this.#bytes[this.#length++] = this.#pending & 0xff;
      this.#pending >>>= 8;
    }
  }

  #putCoded({ bits, lengths }: Code, [symbol, extraCount, extra]: Coded): void {
    this.#put(bits[symbol]!, lengths[symbol]!);
    this.#put(extra, extraCount);
  }

  stored(input: Uint8Array, last: boolean): void {
    this.#put(Number(last), 3);
    this.#put(0, -this.#pendingCount & 7);
    this.#put(input.length, 16);
    this.#put(~input.length & 0xffff, 16);
    this.#bytes.set(input, this.#length);
    this.#length += input.length;
  }

  /** `input` is what the tokens stand for, if storing it as it is may be considered. */
  block(tokens: readonly Token[], input: Uint8Array | undefined): void {
    const [literalCounts, distanceCounts, lengthCounts] = [
      new Uint32Array(286),
      new Uint32Array(30),
      new Uint32Array(19),
    ];
    let extraBits = 0;
    for (const token of tokens) {
      if (token < 256) {
        literalCounts[token]!++;
        continue;
      }
      const [length, distance] = [codedLength(token), codedDistance(token)];
      literalCounts[length[0]]!++;
      distanceCounts[distance[0]]!++;
      extraBits += length[1] + distance[1];
    }
    literalCounts[END_OF_BLOCK] = 1;
    if (distanceCounts.every((count) => count === 0)) distanceCounts[0] = 1;

    const [literals, distances] = [bestCode(literalCounts, 15), bestCode(distanceCounts, 15)];
    const [literalLengths, distanceLengths] = [usedLengths(literals.lengths, 257), usedLengths(distances.lengths, 1)];
    const runs = runLengths([...literalLengths, ...distanceLengths]);
    for (const [symbol] of runs) lengthCounts[symbol]!++;
    const runCode = bestCode(lengthCounts, 7);
    const runCodeLengths = usedLengths(
      LENGTH_ORDER.map((symbol) => runCode.lengths[symbol]!),
      4,
    );

    const header =
      14 + 3 * runCodeLengths.length + cost(runCode, lengthCounts) + runs.reduce((sum, run) => sum + run[1], 0);
    const dynamicSize = header + cost(literals, literalCounts) + cost(distances, distanceCounts);
    const fixedSize = cost(FIXED_LITERALS, literalCounts) + cost(FIXED_DISTANCES, distanceCounts);
    if (
      input &&
      input.length <= LONGEST_STORED_BLOCK &&
      (input.length + 5) * 8 < 3 + Math.min(dynamicSize, fixedSize) + extraBits
    ) {
      return this.stored(input, false);
    }
    if (fixedSize <= dynamicSize) {
      this.#put(0b010, 3);
      return this.#putTokens(tokens, FIXED_LITERALS, FIXED_DISTANCES);
    }
    this.#put(0b100, 3);
    this.#put(literalLengths.length - 257, 5);
    this.#put(distanceLengths.length - 1, 5);
    this.#put(runCodeLengths.length - 4, 4);
    for (const length of runCodeLengths) this.#put(length, 3);
    for (const run of runs) this.#putCoded(runCode, run);
    this.#putTokens(tokens, literals, distances);
  }

  #putTokens(tokens: readonly Token[], literals: Code, distances: Code): void {
    for (const token of tokens) {
      this.#putCoded(literals, token < 256 ? [token, 0, 0] : codedLength(token));
      if (token >= 256) this.#putCoded(distances, codedDistance(token));
    }
    this.#putCoded(literals, [END_OF_BLOCK, 0, 0]);
  }
}
