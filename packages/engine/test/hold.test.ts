import { Engine } from "../src/index.js";

const engineOf = () => new Engine({ files: { "main.tf": 'resource "terraform_data" "a" {}' } });
const codes = ({ diagnostics }) => diagnostics.map(({ code }) => code);

test("a held state stays locked from its plan to its apply, and takes that plan once", async () => {
  const engine = engineOf();
  const { value } = await engine.hold(async (held) => {
    const { value: proposal } = await held.plan();
    return [await engine.plan(), await held.apply(proposal, "nobody"), await held.check(proposal, "nobody")];
  });
  expect(value.map(codes)).toEqual([["state-locked"], [], ["stale-plan"]]);
  expect((await engine.plan()).value.hasChanges).toBe(false);
});

test("a held state refuses another's plan, and every request once it is released", async () => {
  const { value: foreign } = await engineOf().plan();
  const { value } = await engineOf().hold(async (held) => ({ held, refused: await held.apply(foreign, "program") }));
  expect([codes(value.refused), codes(await value.held.plan())]).toEqual([["invalid-call"], ["invalid-call"]]);
});
