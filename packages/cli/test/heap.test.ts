import v8 from "node:v8";
import { project } from "./harness.js";

afterEach(() => jest.restoreAllMocks());

test.each([
  [100, 0],
  [900, 1],
])("with %d of 1024 MB in use, a plan warns %d times", async (used, times) => {
  const heap = { ...v8.getHeapStatistics(), used_heap_size: used * 2 ** 20, heap_size_limit: 2 ** 30 };
  jest.spyOn(v8, "getHeapStatistics").mockReturnValue(heap);
  const out = await project({ "main.tf": 'resource "terraform_data" "a" { count = 300 }' }).ok("plan");
  expect(out.split("--max-old-space-size=2048")).toHaveLength(times + 1);
});
