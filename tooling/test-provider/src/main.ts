import { servePlugin } from "@yuba/plugins";
import { provider } from "./provider.js";

const { env } = process;
if (env.TF_LOG_PROVIDER_TEST !== "off") console.error(`[DEBUG] started as process ${process.pid}`);

void servePlugin(provider, process, {
  protocol: env.TEST_PROVIDER_PROTOCOL === "5" ? 5 : 6,
  mustAskForSchema: Boolean(env.TEST_PROVIDER_MUST_ASK),
});
