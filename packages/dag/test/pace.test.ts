import {
  atOnce,
  breathe,
  eachInSteps,
  mapInSteps,
  mapInTurn,
  paced,
  topologicalOrderInSteps,
  unlessAborted,
} from "../src/index.js";

test("mapInTurn keeps the order of its items, and no more than its width under way", async () => {
  let [running, most] = [0, 0];
  const items = Array.from({ length: 50 }, (_, i) => i);
  const doubled = await mapInTurn(items, 4, async (item) => {
    most = Math.max(most, ++running);
    for (let turns = item % 7; turns >= 0; turns--) await undefined;
    running--;
    return 2 * item;
  });
  expect([doubled, most]).toEqual([items.map((item) => 2 * item), 4]);
});

test("work that only ever awaits breathe lets a timer fire", async () => {
  let fired = false;
  setTimeout(() => (fired = true));
  for (const end = Date.now() + 4000; !fired && Date.now() < end;) await breathe();
  expect(fired).toBe(true);
});

test("paced work lets a timer fire before it ends", async () => {
  let fired = false;
  function* untilFired() {
    while (!fired) yield;
    return "done";
  }
  setTimeout(() => (fired = true));
  expect(await paced(untilFired())).toBe("done");
  expect(atOnce(untilFired())).toBe("done");
});

test("unlessAborted gives the answer, or nothing after an abort", async () => {
  const stop = new AbortController();
  expect(await unlessAborted(stop.signal, async () => 1)).toBe(1);
  expect(await unlessAborted(stop.signal, () => new Promise(() => stop.abort()))).toBeUndefined();
  const work = jest.fn();
  await unlessAborted(stop.signal, work);
  expect(work).not.toHaveBeenCalled();
});

test.each([
  ["mapInSteps", mapInSteps],
  ["eachInSteps", eachInSteps],
  ["topologicalOrderInSteps", topologicalOrderInSteps],
])("%s can pause long before it has seen every item", (_, inSteps) => {
  const items = Array.from({ length: 1000 }, (_, at) => at);
  const seen = [];
  const steps = inSteps(items, (item) => (seen.push(item), []));
  steps.next();
  expect(seen.length).toBeLessThan(100);
  atOnce(steps);
  expect(seen).toEqual(items);
});
