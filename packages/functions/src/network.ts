import { boolType, boolValue, listType, stringType, stringValue, type Value } from "@yuba/values";
import {
  aNumber,
  aString,
  bigIntOf,
  define,
  fail,
  failQuoting,
  integerOf,
  stringList,
  textFunction,
  textOf,
  type Definitions,
} from "./define.js";
import {
  formatAddress,
  formatNetwork,
  hostMask,
  parseAddress,
  parseNetwork,
  unmapped,
  type Address,
  type Network,
} from "./ip.js";

function networkOf(text: string): Network {
  return parseNetwork(text) ?? fail('must be an address with a prefix length, such as "10.0.0.0/16"', 0);
}

function host({ bits, value, length }: Network, number: bigint): string {
  const last = hostMask(bits, length);
  const offset = number < 0n ? last + 1n + number : number;
  // OpenTofu checks only the lowest 64 bits, and puts the number at the wrong end of a mapped IPv4 address.
  if (offset < 0n || BigInt.asIntN(64, offset) > last || offset >> BigInt(bits) > 0n)
    failQuoting(`a /${length} network has no host number ${number}`, 1);
  return formatAddress({ bits, value: value | (offset << BigInt(bits - unmapped({ bits, value }).bits)) });
}

function extended({ bits, length }: Network, more: number, argument: number): number {
  const total = length + more;
  return total >= 0 && total <= bits
    ? total
    : failQuoting(`a prefix of ${total} bits does not fit a ${bits}-bit address`, argument);
}

const magnitude = (number: bigint): bigint => (number < 0n ? -number : number);

/** OpenTofu lets negative arguments through, and these are the addresses that come out. */
function subnet(network: Network, more: number, number: bigint): string {
  const { bits } = network;
  const length = extended(network, more, 1);
  const value = magnitude(network.value | (number << BigInt(bits - length)));
  if ((more >= 0 && BigInt.asUintN(64, magnitude(number)) >> BigInt(more) > 0n) || value >> BigInt(bits) > 0n) {
    failQuoting(`${more} more bits leave no room for subnet number ${number}`, 2);
  }
  return formatNetwork({ bits, value, length });
}

function subnets(network: Network, extensions: readonly Value[]): string[] {
  const { bits } = network;
  let free = network.value;
  return extensions.map((extension, i) => {
    const more = integerOf(extension, i + 1);
    if (more < 1) fail("must be at least 1", i + 1);
    const length = extended(network, more, i + 1);
    const mask = hostMask(bits, length);
    const value = (free + mask) & ~mask;
    // OpenTofu takes a subnet at address zero for a sign that it has run off the end.
    if (value === 0n || value > (network.value | hostMask(bits, network.length)))
      fail("the network has no room left for this subnet", i + 1);
    free = value + mask + 1n;
    return formatNetwork({ bits, value, length });
  });
}

function contains(network: Network, inner: Address | Network): boolean {
  const [outer, first] = [unmapped(network), unmapped(inner)];
  if (outer.bits !== first.bits) fail("one address is IPv4 and the other is IPv6");
  const last = "length" in inner ? first.value | hostMask(inner.bits, inner.length) : first.value;
  return first.value >= outer.value && last <= (outer.value | hostMask(network.bits, network.length));
}

export const networkFunctions: Definitions = {
  cidrhost: define({
    description: "Gives the address of a host in a network. A negative number counts from the end.",
    parameters: [aString("prefix"), aNumber("hostnum")],
    returnType: stringType,
    call: ([prefix, number]) => stringValue(host(networkOf(textOf(prefix)), bigIntOf(number, 1))),
  }),
  cidrnetmask: textFunction("Gives the dotted subnet mask of an IPv4 network.", ["prefix"], (prefix) => {
    const network = networkOf(prefix);
    const { bits, length } = network;
    if (unmapped(network).bits !== 32) fail("an IPv6 network has no subnet mask", 0);
    return formatAddress({ bits, value: hostMask(bits, 0) ^ hostMask(bits, length) });
  }),
  cidrsubnet: define({
    description: "Gives one of the subnets that lengthening a network's prefix makes.",
    parameters: [aString("prefix"), aNumber("newbits"), aNumber("netnum")],
    returnType: stringType,
    call: ([prefix, more, number]) =>
      stringValue(subnet(networkOf(textOf(prefix)), integerOf(more, 1), bigIntOf(number, 2))),
  }),
  cidrsubnets: define({
    description: "Lays out subnets of the given sizes one after another in a network.",
    parameters: [aString("prefix")],
    variadic: aNumber("newbits"),
    returnType: listType(stringType),
    call: ([prefix, ...extensions]) => stringList(subnets(networkOf(textOf(prefix)), extensions)),
  }),
  cidrcontains: define({
    description: "Tells whether an address or a network lies within a network.",
    parameters: [aString("containing_prefix"), aString("contained_ip_or_prefix")],
    returnType: boolType,
    nullable: true,
    call([outer, inner]) {
      const contained = parseAddress(textOf(inner)) ?? parseNetwork(textOf(inner));
      return boolValue(
        contains(networkOf(textOf(outer)), contained ?? fail("must be an address, with or without a prefix length", 1)),
      );
    },
  }),
};
