import { memoryBackend } from "@yuba/state";
import { contract } from "./contract.js";
import { gcsPlace, httpPlace } from "./loopback.js";
import { folder, open } from "./support.js";

describe("memory", () => {
  contract(() => {
    const backend = memoryBackend();
    return () => backend;
  });
});

describe("local", () => {
  const place = () => {
    const directory = folder();
    return () => open("local", {}, {}, { directory });
  };
  contract(place, { lockOutlivesHolder: false });
});

describe.each([
  ["http", httpPlace, { workspaces: false }],
  ["gcs", gcsPlace, {}],
])("%s", (type, start, traits) => {
  contract(async () => {
    const { config } = (await start())();
    return () => open(type, config);
  }, traits);
});
