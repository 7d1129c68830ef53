import { formatAddress } from "@yuba/addresses";
import { listInstances, moveInState, removeFromState, replaceProvider, setTainted } from "../src/index.js";
import { addressesOf, at, instance, stateOf, target } from "./support.js";

const ALL = [
  "a.many[0]",
  "a.many[1]",
  "a.one",
  "data.a.one",
  'module.k["x"].a.b',
  "module.m.a.b",
  "module.m.module.n.a.b",
];
const state = stateOf(...ALL);
const move = (from, to, within = state, into = undefined) => moveInState(within, target(from), target(to), into);

test.each([
  ["a.one", "a.two", ["a.two"]],
  ["a.one", "a.many[2]", ["a.many[2]"]],
  ["a.many[1]", "a.single", ["a.single"]],
  ["a.many", "module.m.a.many", ["module.m.a.many[0]", "module.m.a.many[1]"]],
  ["module.m", "module.z[0]", ["module.z[0].a.b", "module.z[0].module.n.a.b"]],
  ["module.m", "module.m.module.inner", ["module.m.module.inner.a.b", "module.m.module.inner.module.n.a.b"]],
])("moving %s to %s", (from, to, added) => {
  const addresses = addressesOf(move(from, to).value);
  expect(addresses.filter((each) => !ALL.includes(each))).toEqual(added);
  expect(addresses).toHaveLength(ALL.length);
});

test.each([
  ["a.absent", "a.b", /matches nothing/],
  ["module.k", "module.z", /matches nothing/],
  ["a.one", "a.many[0]", /already has/],
  ["a.many", "a.one", /already has/],
  ["module.m", 'module.k["x"]', /already has/],
  ["a.many", "a.other[0]", /whole resource/],
  ["a.one", "b.one", /change the type/],
  ["data.a.one", "a.two", /change the mode/],
  ["a.one", "module.z", /only to the address of a resource/],
])("moving %s to %s is refused", (from, to, reason) => {
  expect(move(from, to)).toEqual({
    value: undefined,
    diagnostics: [expect.objectContaining({ detail: expect.stringMatching(reason) })],
  });
});

test("a move clears the dependencies that name the old address, and no others", () => {
  const user = (name, dependency) => instance(name, name, { dependencies: [dependency] });
  const before = stateOf("module.m.a.b", user("u.inner", "module.m.a.b"), user("u.other", "module.mm.a.b"));
  for (const { value } of [move("module.m", "module.z", before), move("module.m.a.b", "a.c", before)]) {
    const dependencies = ["u.inner", "u.other"].map((name) => value.state.instances.get(name).current.dependencies);
    expect(dependencies).toEqual([[], ["module.mm.a.b"]]);
  }
});

test("a move between states takes from one and gives to the other", () => {
  const { value } = move("a.one", "a.one", stateOf("a.one", "a.stays"), stateOf("b.there"));
  expect([addressesOf(value), addressesOf({ state: value.into })]).toEqual([["a.stays"], ["a.one", "b.there"]]);
  expect(value.moves).toEqual([{ from: "a.one", to: "a.one" }]);
});

test("listing goes target by target, and reports one that matches nothing", () => {
  const { value, diagnostics } = listInstances(state, ["module.k", "a.many", "a.many[7]"].map(target));
  expect(value.map(({ address }) => formatAddress(address))).toEqual(['module.k["x"].a.b', "a.many[0]", "a.many[1]"]);
  expect(diagnostics.map(({ summary }) => summary)).toEqual(["Unknown resource instance"]);
  expect(formatAddress(listInstances(state).value[0].address)).toBe("data.a.one");
});

test("removing counts each instance once", () => {
  const result = removeFromState(state, ["module.m", "module.m.a.b", "a.many[0]", "a.absent"].map(target));
  expect(result.removed.map(formatAddress)).toEqual(["module.m.a.b", "module.m.module.n.a.b", "a.many[0]"]);
  expect(result.state.instances.size).toBe(ALL.length - 3);
});

test("replacing a provider keeps its alias, and leaves other providers alone", () => {
  const forked = { ...instance("a.b[0]"), provider: { module: [], source: "example.test/fork/x", alias: "west" } };
  const result = replaceProvider(stateOf(forked, "a.c"), "example.test/fork/x", "example.test/acme/x");
  expect(result.resources).toEqual(["a.b"]);
  expect(result.state.instances.get("a.b[0]").provider).toEqual({ ...forked.provider, source: "example.test/acme/x" });
});

test("tainting and untainting", () => {
  const tainted = setTainted(state, at("a.one"), true).value;
  expect(tainted.instances.get("a.one").current.tainted).toBe(true);
  expect(setTainted(tainted, at("a.one"), false).value).toEqual(state);
  expect(setTainted(state, at("a.one"), false).diagnostics[0].summary).toMatch(/Nothing to untaint/);
  expect(setTainted(state, at("data.a.one"), true).diagnostics[0].summary).toMatch(/Cannot taint/);
  expect(setTainted(state, at("a.many"), true).diagnostics[0].code).toBe("no-such-instance");
});
