import { spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { scratch, SOURCE, tellStory, writePlugin } from "./story.js";

const home = scratch();
writePlugin(home);
writeFileSync(join(home, "cli.tfrc"), `provider_installation {\n dev_overrides {\n "${SOURCE}" = "${home}"\n }\n}\n`);

describe("as a plugin under OpenTofu", () =>
  tellStory(
    (cwd) => {
      const env = { HOME: home, TF_CLI_CONFIG_FILE: join(home, "cli.tfrc") };
      const tofu = join(process.env.YUBA_PEERS, "bin/tofu");
      const { status, stdout, stderr } = spawnSync(tofu, ["apply", "-auto-approve", "-no-color"], {
        cwd,
        env,
        encoding: "utf8",
      });
      return { ok: status === 0, said: stdout + stderr };
    },
    { identities: false },
  ));
