import { AsyncLocalStorage, AsyncResource } from "node:async_hooks";
import { bindPlainly } from "../src/runtime.js";

const original = Object.getOwnPropertyDescriptor(AsyncResource.prototype, "bind");
afterEach(() => Object.defineProperty(AsyncResource.prototype, "bind", original));

test("a plainly bound callback keeps its context, receiver, arguments and length", () => {
  const onFirst = jest.fn();
  bindPlainly(onFirst);
  const storage = new AsyncLocalStorage();
  function callback(a, b) {
    return [storage.getStore(), this, a, b];
  }
  const [fixed, given] = [{ name: "fixed" }, { name: "given" }];
  const [free, tied] = storage.run("inside", () => [
    AsyncResource.bind(callback),
    AsyncResource.bind(callback, "tied", fixed),
  ]);
  expect(free.call(given, 1, 2)).toEqual(["inside", given, 1, 2]);
  expect(tied.call(given, 1, 2)).toEqual(["inside", fixed, 1, 2]);
  expect([free.length, onFirst.mock.calls.length]).toEqual([2, 1]);
});
