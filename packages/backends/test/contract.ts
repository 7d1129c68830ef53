import { emptyState, LockedError, openState } from "@yuba/state";
import { bytes, lockInfo, text } from "./support.js";

/**
 * What every store must do. `place` gives a new, empty one, as a function that opens it as one more user.
 * `lockOutlivesHolder`: the lock is a record that others can read and break. `namesHolder`: it says whose it is.
 */
export function contract(
  place,
  { workspaces = true, lockOutlivesHolder = true, namesHolder = lockOutlivesHolder, names = ["Blue", "a.b+c"] } = {},
) {
  async function twoUsers() {
    const connect = await place();
    const backends = [await connect(), await connect()];
    return { backends, stores: backends.map((backend) => backend.store("default")) };
  }

  test("what one writes another reads, whole", async () => {
    const [mine, theirs] = (await twoUsers()).stores;
    expect(await theirs.read()).toBeUndefined();
    expect(mine.id).toBe(theirs.id);
    for (const content of [JSON.stringify({ a: "é'\\😀".repeat(200_000) }), "{}"]) {
      await mine.write(bytes(content));
      expect((await text(theirs)) === content).toBe(true);
    }
  });

  test.each(["an empty store", "a stored state"])(
    "a lock on %s keeps others out until it is released",
    async (kind) => {
      const [mine, theirs] = (await twoUsers()).stores;
      if (kind === "a stored state") await mine.write(bytes("{}"));
      const id = await mine.lock(lockInfo());
      await expect(theirs.lock(lockInfo())).rejects.toBeInstanceOf(LockedError);
      await mine.write(bytes('{"a":1}'));
      const refusal = await theirs.lock(lockInfo()).catch((cause) => cause);
      expect(refusal).toBeInstanceOf(LockedError);
      if (namesHolder) expect(refusal.holder).toMatchObject({ ID: id, Who: "a<b>@here", Operation: "test" });
      await mine.unlock(id);
      const next = await theirs.lock(lockInfo());
      expect(await text(theirs)).toBe('{"a":1}');
      await theirs.unlock(next);
    },
  );

  test("of several who try at once, one gets the lock", async () => {
    const connect = await place();
    const stores = [];
    for (let count = 0; count < 4; count++) stores.push((await connect()).store("default"));
    const outcomes = await Promise.all(stores.map((store) => store.lock(lockInfo()).catch((cause) => cause)));
    expect(outcomes.filter((outcome) => outcome instanceof LockedError)).toHaveLength(3);
    const winner = outcomes.findIndex((outcome) => typeof outcome === "string");
    await stores[winner].unlock(outcomes[winner]);
  });

  test("a wrong id breaks no lock", async () => {
    const [mine, theirs] = (await twoUsers()).stores;
    const id = await mine.lock(lockInfo());
    for (const wrong of [lockInfo().ID, "12345", "0"]) await expect(theirs.unlock(wrong)).rejects.toThrow();
    await expect(theirs.lock(lockInfo())).rejects.toBeInstanceOf(LockedError);
    await (lockOutlivesHolder ? theirs : mine).unlock(id);
    await theirs.unlock(await theirs.lock(lockInfo()));
  });

  test("a session saves a state that the next one finds", async () => {
    const [mine, theirs] = (await twoUsers()).stores;
    const session = await openState({ store: mine, access: "write", lock: { operation: "test" } });
    const waiting = openState({ store: theirs, access: "read", lock: { operation: "test", timeoutMs: 30_000 } });
    const { lineage } = await session.save(emptyState, { lineage: "one" });
    await session.close();
    const next = await waiting;
    expect(next.snapshot.lineage).toBe(lineage);
    await next.close();
  });

  test(
    workspaces ? "workspaces are kept apart, listed and deleted" : "there is only the default workspace",
    async () => {
      const [mine, theirs] = (await twoUsers()).backends;
      expect(await mine.workspaces()).toEqual(["default"]);
      await expect(mine.deleteWorkspace("default")).rejects.toThrow(/default workspace/);
      if (!workspaces) return expect(() => mine.store("blue")).toThrow(/not supported/);
      for (const name of ["red", "default", ...names]) {
        await mine.createWorkspace?.(name);
        await mine.store(name).write(bytes(`"${name}"`));
      }
      expect(await theirs.workspaces()).toEqual(["default", ...names, "red"]);
      const [red, blue] = [mine.store("red"), theirs.store(names[0])];
      expect(red.id).not.toBe(blue.id);
      const ids = [await red.lock(lockInfo()), await blue.lock(lockInfo())];
      await red.unlock(ids[0]);
      await blue.unlock(ids[1]);
      await theirs.deleteWorkspace("red");
      expect(await mine.workspaces()).toEqual(["default", ...names]);
      expect([await text(mine.store("red")), await text(theirs.store(names[1]))]).toEqual(["nothing", `"${names[1]}"`]);
    },
  );
}
