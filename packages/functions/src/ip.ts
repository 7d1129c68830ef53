export interface Address {
  readonly bits: 32 | 128;
  readonly value: bigint;
}

export interface Network extends Address {
  /** The length of the prefix. */
  readonly length: number;
}

/** Leading zeros are allowed, and do not mean octal. */
function parseIPv4(text: string): number | undefined {
  const octets = /^(\d+)\.(\d+)\.(\d+)\.(\d+)$/.exec(text)?.slice(1).map(Number);
  return octets?.every((octet) => octet < 256) ? octets.reduce((total, octet) => total * 256 + octet) : undefined;
}

function parseIPv6(text: string): bigint | undefined {
  const tail = text.lastIndexOf(":") + 1;
  const embedded = parseIPv4(text.slice(tail));
  const plain =
    embedded === undefined
      ? text
      : `${text.slice(0, tail)}${(embedded >>> 16).toString(16)}:${(embedded & 0xffff).toString(16)}`;
  const [before = [], after, extra] = plain.split("::").map((half) => (half === "" ? [] : half.split(":")));
  const missing = 8 - before.length - (after?.length ?? 0);
  if (extra || (after ? missing < 1 : missing !== 0)) return undefined;
  const groups = [...before, ...new Array<string>(missing).fill("0"), ...(after ?? [])];
  if (!groups.every((group) => /^0*[0-9a-f]{1,4}$/i.test(group))) return undefined;
  return groups.reduce((total, group) => (total << 16n) | BigInt(`0x${group}`), 0n);
}

export function parseAddress(text: string): Address | undefined {
  const value = parseIPv4(text) ?? parseIPv6(text);
  return value === undefined ? undefined : { bits: typeof value === "number" ? 32 : 128, value: BigInt(value) };
}

/** The bits that a prefix of this length leaves free. */
export const hostMask = (bits: number, length: number): bigint => (1n << BigInt(bits - length)) - 1n;

export function parseNetwork(text: string): Network | undefined {
  const [, written = "", digits] = /^([^/]*)\/(\d+)$/.exec(text) ?? [];
  const [address, length] = [parseAddress(written), Number(digits)];
  if (!address || length > address.bits) return undefined;
  return { bits: address.bits, value: address.value & ~hostMask(address.bits, length), length };
}

/** An IPv4 address written as IPv6 (`::ffff:a.b.c.d`) counts as IPv4. */
export function unmapped(address: Address): Address {
  return address.bits === 128 && address.value >> 32n === 0xffffn
    ? { bits: 32, value: address.value & 0xffffffffn }
    : address;
}

export function formatAddress(address: Address): string {
  const { bits, value } = unmapped(address);
  if (bits === 32) {
    const number = Number(value);
    return `${number >>> 24}.${(number >>> 16) & 255}.${(number >>> 8) & 255}.${number & 255}`;
  }
  const full = Array.from({ length: 8 }, (_, i) => ((value >> BigInt(112 - 16 * i)) & 0xffffn).toString(16)).join(":");
  const [longest] = [...full.matchAll(/(?:^|:)0(?::0)+(?::|$)/g)].sort((a, b) => zeros(b[0]) - zeros(a[0]));
  return longest ? `${full.slice(0, longest.index)}::${full.slice(longest.index + longest[0].length)}` : full;
}

const zeros = (run: string): number => run.replaceAll(":", "").length;

export function formatNetwork(network: Network): string {
  return `${formatAddress(network)}/${Math.max(0, network.length - network.bits + unmapped(network).bits)}`;
}
