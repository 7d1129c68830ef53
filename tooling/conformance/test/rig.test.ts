import { Rig } from "../src/faults/rig.js";

test.each([
  ['console.error("Error: locked"); process.exit(1)', []],
  ['console.error("Error: other"); process.exit(1)', ["no error message that matches /lock/"]],
  ['console.error("Error: locked")', ["exit 0 instead of 1"]],
  ['throw new Error("locked")', ["crash dump, exit 1"]],
])("a failure is clean or is complained of: %s", async (script, complaints) => {
  const rig = new Rig(process.execPath);
  await rig.play(async () => String(rig.expectError(await rig.run(["-e", script]), /lock/)));
  expect([...rig.complaints]).toEqual(complaints);
});

test("a fault whose set-up fails has failed", async () => {
  const rig = new Rig(process.execPath);
  await rig.play(() => rig.must(["-e", "process.exit(3)"]));
  expect([...rig.complaints]).toEqual(["could not be played: -e ended with 3"]);
});
