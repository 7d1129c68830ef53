import { DiagnosticError, error } from "@yuba/diagnostics";
import { formatPath, fromPlain, nullValue, objectValue, stringValue, toPlain, unknownValue } from "@yuba/values";
import { builtinProvider } from "../src/index.js";

const providerWith = (options = {}) => builtinProvider({ readRemoteState: jest.fn(), ...options })();
const provider = providerWith();
const places = ({ diagnostics }) => diagnostics.map(({ summary, path = [] }) => summary + formatPath(path));

describe("terraform_data", () => {
  const type = "terraform_data";
  const data = (plain) => fromPlain({ id: null, input: null, output: null, triggers_replace: null, ...plain });
  const stored = { id: "kept", input: "a", output: "a", triggers_replace: 1 };

  test.each([
    ["a new one", undefined, { input: "a" }, ["id", "output"], []],
    ["a new one with no input", undefined, {}, ["id"], []],
    ["no change", stored, stored, [], []],
    ["another input", stored, { ...stored, input: "b" }, ["output"], []],
    ["an input that is gone", stored, { ...stored, input: null }, ["output"], []],
    [
      "a trigger of another type",
      stored,
      { ...stored, triggers_replace: "1" },
      ["id", "output"],
      [".triggers_replace"],
    ],
  ])("planning %s", async (_, before, after, unknown, replacing) => {
    const request = { type, prior: before ? data(before) : nullValue(), config: data(after), next: data(after) };
    const { value, requiresReplace = [] } = await provider.plan(request);
    expect([...value.entries].filter(([, each]) => each.kind === "unknown").map(([name]) => name)).toEqual(unknown);
    expect(requiresReplace.map(formatPath)).toEqual(replacing);
    const applied = toPlain((await provider.apply({ ...request, next: value })).value);
    expect(applied.output).toEqual(after.input ?? null);
    expect(applied.id).toMatch(unknown.includes("id") ? /^[\da-f-]{36}$/ : /^kept$/);
  });

  test("its computed attributes cannot be set", async () => {
    const answer = await provider.validateResource({ mode: "managed", type, config: data({ id: "x", input: 1 }) });
    expect(places(answer)).toEqual(["Read-only attribute.id"]);
  });

  test("it is read from a state, and imported", async () => {
    const upgrade = (json) => provider.upgrade({ type, stored: { version: 0, json } });
    expect(toPlain((await upgrade('{"id":"x","input":{"value":1,"type":"number"}}')).value).input).toBe(1);
    expect(places(await upgrade('{"input":1}'))).toEqual(["Invalid stored object"]);
    expect(toPlain((await provider.import({ type, id: "x" })).objects[0].value)).toEqual(toPlain(data({ id: "x" })));
  });

  test("only a null_resource moves to it, and its triggers become an object", async () => {
    const move = (fromType) =>
      provider.move({ type, fromType, stored: { version: 0, json: '{"id":"7","triggers":{"a":"b"}}' } });
    expect((await move("null_resource")).value).toEqual(data({ id: "7", triggers_replace: { a: "b" } }));
    expect(places(await move("random_id"))).toEqual(["Unsupported move"]);
  });
});

describe("terraform_remote_state", () => {
  const type = "terraform_remote_state";
  const source = (plain) =>
    fromPlain({ backend: "local", config: null, defaults: null, outputs: null, workspace: null, ...plain });

  test("outputs are laid over the defaults", async () => {
    const readRemoteState = jest.fn(async () => ({ value: new Map([["a", stringValue("stored")]]), diagnostics: [] }));
    const config = source({ backend: "_local", defaults: { a: 1, b: 2 } });
    const { value } = await providerWith({ readRemoteState }).read({ type, config });
    expect(toPlain(value)).toMatchObject({ outputs: { a: "stored", b: 2 }, workspace: null });
    expect(readRemoteState).toHaveBeenCalledWith({ backend: "local", config: objectValue([]), workspace: "default" });
  });

  test.each([
    ["apply", { provisional: true }],
    ["later-plan", { deferred: "absent_prereq" }],
  ])("outputs that are pending until %s give %j", async (pending, answer) => {
    const readRemoteState = async () => ({ value: new Map([["a", unknownValue()]]), pending, diagnostics: [] });
    expect(await providerWith({ readRemoteState }).read({ type, config: source({}) })).toMatchObject(answer);
  });

  test.each([
    [async () => ({ value: undefined, diagnostics: [] }), "No such remote state.workspace"],
    [() => Promise.reject(new DiagnosticError(error("Down", ""))), "Down"],
  ])("a state that cannot be had is an error, even with defaults", async (readRemoteState, place) => {
    expect(places(await providerWith({ readRemoteState }).read({ type, config: source({ defaults: {} }) }))).toEqual([
      place,
    ]);
  });

  test("the backend is checked once its arguments are known", async () => {
    const checking = providerWith({ validateBackend: () => [error("Bad", "")] });
    const validate = async (config) => places(await checking.validateResource({ mode: "data", type, config }));
    expect(await validate(source({}))).toEqual(["Bad.config"]);
    expect(await validate(objectValue(new Map(source({}).entries).set("config", unknownValue())))).toEqual([]);
    expect(await validate(source({ defaults: "x" }))).toEqual(["Bad.config", "Defaults are not an object.defaults"]);
  });
});

describe("functions", () => {
  const call = (name, argument) => provider.call({ name, arguments: [fromPlain(argument)] });

  test.each([
    ["encode_tfvars", { long_name: [1, "${x}"], a: true }, 'a         = true\nlong_name = [1, "$${x}"]\n'],
    ["encode_tfvars", {}, ""],
    ["encode_expr", { "a b": null }, '{\n  "a b" = null\n}'],
    ["decode_tfvars", 'a = 1 + 1\nb = ["x"]', { a: 2, b: ["x"] }],
  ])("%s(%j)", async (name, argument, result) => expect(toPlain((await call(name, argument)).value)).toEqual(result));

  test.each([
    ["encode_tfvars", [1], /must be an object/],
    ["encode_tfvars", { "a b": 1 }, /variable's name/],
    ["encode_expr", null, /null/],
    ["decode_tfvars", "\na = var.b", /content:2/],
    ["decode_tfvars", "a {}", /not a valid/],
  ])("%s(%j) fails", async (name, argument, reason) => expect((await call(name, argument)).error).toMatch(reason));
});
