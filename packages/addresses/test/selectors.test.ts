import { anySelector, modulePath, parseAddress, parseSelector } from "../src/index.js";

const MODULES = ["", "module.m.", "module.m[0].", 'module.m["0"].', "module.m[0].module.n.", "module.m.module.n[1]."];
const addresses = MODULES.flatMap((module) => ["t.a", "t.a[0]", "data.t.a", "t.b"].map((name) => module + name));
const targets = [...addresses, ...MODULES.slice(1).map((module) => module.slice(0, -1)), "module.m[*].t.*"];

test.each(targets)("an index of selectors answers as %s itself does", (text) => {
  const selector = parseSelector(text).value;
  const answers = ({ contains, touches }) =>
    addresses.map((one) => parseAddress(one).value).map((one) => [contains(one), touches(modulePath(one.module), one)]);
  expect(answers(anySelector([parseSelector("other.x").value, selector]))).toEqual(answers(selector));
});
