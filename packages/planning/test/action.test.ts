import { chooseAction, chooseRemoval, lostKeyReason } from "../src/decide/action.js";

test.each([
  [{ planned: "no-op" }, "no-op", undefined],
  [{ planned: "create", requested: true }, "create", undefined],
  [{ planned: "update", createFirst: true, forgets: true }, "update", undefined],
  [{ planned: "replace" }, "delete-then-create", "replace_because_cannot_update"],
  [{ planned: "replace", createFirst: true }, "create-then-delete", "replace_because_cannot_update"],
  [{ planned: "replace", createFirst: true, forgets: true }, "forget-then-create", "replace_because_cannot_update"],
  [{ planned: "replace", requested: true }, "delete-then-create", "replace_by_request"],
  [{ planned: "replace", requested: true, triggered: true }, "delete-then-create", "replace_by_triggers"],
  [{ planned: "create", tainted: true, requested: true }, "delete-then-create", "replace_because_tainted"],
  [{ planned: "create", tainted: true, triggered: true }, "delete-then-create", "replace_by_triggers"],
])("%j is %s", (facts, action, reason) => expect(chooseAction(facts)).toEqual({ action, reason }));

test.each([
  [{ stored: true }, "delete"],
  [{ stored: false }, "forget"],
  [{ removed: false, stored: true }, "forget"],
  [{ removed: true, stored: false }, "delete"],
  [{ block: false, stored: true }, "forget"],
  [{ block: true, stored: false }, "delete"],
])("with destroy as %j, an unwanted object gets a %s", (destroy, action) =>
  expect(chooseRemoval(destroy)).toBe(action),
);

test.each([
  ["count", 3, "delete_because_count_index"],
  ["for_each", "k", "delete_because_each_key"],
  ["enabled", undefined, "delete_because_enabled_false"],
  ["count", "k", "delete_because_wrong_repetition"],
  [undefined, 3, "delete_because_wrong_repetition"],
])("under %s, the lost key %p is %s", (repetition, key, reason) => expect(lostKeyReason(repetition, key)).toBe(reason));
