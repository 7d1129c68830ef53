import { buf as crc32 } from "crc-32";
import { BlockWriter, type Token } from "./blocks.js";

// The result of `base64gzip` ends up in `user_data`, where one different byte replaces a server. zlib makes other
// choices than Go's compressor does at its default level, so this one makes Go's. Every number here affects the bytes.

const WINDOW = 1 << 15;
const [SHORTEST_MATCH, LONGEST_MATCH] = [4, 258];
/** A match this long ends the search. */
const GOOD_MATCH = 128;
/** A match this long is taken without looking for a better one at the next byte. */
const IMMEDIATE_MATCH = 16;
/** The shortest match is not worth having from farther back than this. */
const NEAR = 4096;
const MOST_CANDIDATES = 128;
const TOKENS_PER_BLOCK = 1 << 14;
const HEADER = Uint8Array.of(0x1f, 0x8b, 8, 0, 0, 0, 0, 0, 0, 0xff);

export function gzip(input: Buffer): Buffer {
  const trailer = Buffer.alloc(8);
  trailer.writeInt32LE(crc32(input), 0);
  trailer.writeUInt32LE(input.length, 4);
  return Buffer.concat([HEADER, deflate(input), trailer]);
}

/** Chains together the earlier positions whose next four bytes hash alike. */
class Matcher {
  readonly #input: Buffer;
  readonly #latest = new Int32Array(1 << 17).fill(-1);
  readonly #earlier = new Int32Array(WINDOW);

  constructor(input: Buffer) {
    this.#input = input;
  }

  note(at: number): void {
    if (at + SHORTEST_MATCH > this.#input.length) return;
    const hash = Math.imul(this.#input.readInt32BE(at), 0x1e35a7bd) >>> 15;
    this.#earlier[at % WINDOW] = this.#latest[hash]!;
    this.#latest[hash] = at;
  }

  /** The longest match for a position that was just noted; zero if there is none. */
  best(at: number, horizon: number): Token {
    const input = this.#input;
    const room = Math.min(LONGEST_MATCH, input.length - at);
    const oldest = Math.max(horizon, at - WINDOW);
    let [best, bestLength] = [0, SHORTEST_MATCH - 1];
    let candidate = room < SHORTEST_MATCH ? -1 : this.#earlier[at % WINDOW]!;
    for (let tries = 0; tries < MOST_CANDIDATES && candidate >= oldest; tries++) {
      let length = 0;
      if (input[candidate + bestLength] === input[at + bestLength]) {
        while (length < room && input[candidate + length] === input[at + length]) length++;
      }
      if (length > bestLength && (length > SHORTEST_MATCH || at - candidate <= NEAR)) {
        [best, bestLength] = [((at - candidate) << 9) | length, length];
        if (length >= Math.min(room, GOOD_MATCH)) break;
      }
      candidate = candidate === at - WINDOW ? -1 : this.#earlier[candidate % WINDOW]!;
    }
    return best;
  }
}

function deflate(input: Buffer): Buffer {
  const [writer, matcher] = [new BlockWriter(input.length), new Matcher(input)];
  let tokens: Token[] = [];
  let blockStart = 0;
  // Go holds two windows of input and drops the older as it nears their end. What it has dropped, it cannot use.
  let horizon = 0;
  const endBlock = (end: number): void => {
    writer.block(tokens, blockStart >= horizon ? input.subarray(blockStart, end) : undefined);
    [tokens, blockStart] = [[], end];
  };

  // What to write for the byte before `at`, unless `at` has a longer match: a match, the byte itself (zero), or nothing.
  let held: Token | undefined;
  for (let at = 0; at < input.length;) {
    const loaded = horizon + 2 * WINDOW;
    if (loaded < input.length && loaded - at < SHORTEST_MATCH + LONGEST_MATCH) horizon += WINDOW;
    matcher.note(at);
    const heldLength = (held ?? 0) & 511;
    const found = heldLength < IMMEDIATE_MATCH && input.length - at > heldLength ? matcher.best(at, horizon) : 0;
    if (held && (found & 511) <= heldLength) {
      tokens.push(held);
      for (const end = at + heldLength - 1; ++at < end;) matcher.note(at);
      held = undefined;
      if (tokens.length === TOKENS_PER_BLOCK) endBlock(at);
    } else {
      if (held !== undefined && tokens.push(input[at - 1]!) === TOKENS_PER_BLOCK) endBlock(at);
      held = found;
      at++;
    }
  }
  if (held !== undefined) tokens.push(input.at(-1)!);
  if (tokens.length > 0) endBlock(input.length);
  // OpenTofu flushes and then closes, and each writes an empty block.
  writer.stored(new Uint8Array(), false);
  writer.stored(new Uint8Array(), true);
  return writer.written();
}
