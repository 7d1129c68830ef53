import { emptyState, type StoredObject } from "@yuba/state";
import * as v from "@yuba/values";
import { renderInstance, renderOutputs, renderState, renderValue } from "../src/index.js";
import { at, path, provider, schemas, value } from "./sample.js";

const options = { color: false };
const typed = (text: string) => ({ value: text, type: "string" });
const object: StoredObject = {
  tainted: true,
  schemaVersion: 0,
  attributes: JSON.stringify({ id: typed("i"), a: typed("hunter2") }),
  sensitivePaths: [path("a")],
  dependencies: [],
  createBeforeDestroy: false,
};
const instance = { address: at("thing.x"), provider, current: object, deposed: new Map() };
const TEXT = '# thing.x: (tainted)\nresource "thing" "x" {\n    a  = (sensitive value)\n    id = "i"\n}\n';

test("a state lists its objects and then its outputs", () => {
  const outputs = new Map([["o", { value: value("hunter2"), sensitive: true }]]);
  const state = { instances: new Map([["thing.x", instance]]), outputs, checks: [] };
  expect(renderState(state, schemas, options)).toBe(`${TEXT}\n\nOutputs:\n\no = (sensitive value)\n`);
  expect(renderInstance(instance, schemas, options)).toBe(TEXT);
  expect(renderState(emptyState, schemas, options)).toBe("The state file is empty. No resources are represented.\n");
});

test("an object with no schema is shown as it stands", () => {
  const current = { ...object, attributes: '{"old": 1, "a": "hunter2"}' };
  expect(renderInstance({ ...instance, current }, new Map(), options)).toContain(
    "a   = (sensitive value)\n    old = 1\n",
  );
});

test.each([
  [v.nullValue(v.listType(v.stringType)), "tolist(null) /* of string */"],
  [v.setValue([value(1)]), "toset([\n  1,\n])"],
  [value({ a: [], b: "!x", c: "?" }), '{\n  "a" = []\n  "b" = (sensitive value)\n  "c" = (known after apply)\n}'],
  [value("EOT\nx"), "<<EOT_\nEOT\nx\nEOT_"],
  [value(["a\nb"]), "[\n  <<-EOT\n  a\n  b\n  EOT,\n]"],
  [v.mark(value(1), "ephemeral"), "(ephemeral value)"],
])("value %#", (one, text) => expect(renderValue(one)).toBe(text));

test("outputs are sorted, and sensitive ones hidden unless asked for", () => {
  const outputs = new Map([
    ["b", { value: value(1), sensitive: true }],
    ["a", { value: value("x"), sensitive: false }],
  ]);
  expect(renderOutputs(outputs)).toBe('a = "x"\nb = <sensitive>\n');
  expect(renderOutputs(outputs, { showSensitive: true })).toBe('a = "x"\nb = 1\n');
});
