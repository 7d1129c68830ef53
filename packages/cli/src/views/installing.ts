import { shortProviderSource } from "@yuba/addresses";
import type { EngineEvent } from "@yuba/engine";

type InstallEvent = Extract<EngineEvent, { type: "install" }>["event"];
type Authentication = Extract<InstallEvent, { kind: "installed" }>["authentication"];

const QUIET_MS = 5000;

function trust(authentication: Authentication): string {
  return authentication.kind === "signed"
    ? `signed, key ID ${authentication.keyId}`
    : authentication.kind.replace("-", " ");
}

/** Turns the installer's events into lines. A download is mentioned again only every few seconds. */
export function installNarrator(withPlatform: boolean): (event: InstallEvent) => string | undefined {
  const mentioned = new Map<string, number>();
  return (event) => {
    const name =
      "platform" in event
        ? `${shortProviderSource(event.provider)} v${event.version}${withPlatform ? ` for ${event.platform}` : ""}`
        : "";
    switch (event.kind) {
      case "finding":
        return `- Finding ${event.constraints ? `versions of ${shortProviderSource(event.provider)} that match "${event.constraints}"` : `the latest version of ${shortProviderSource(event.provider)}`}...`;
      case "reusing":
        return `- Using ${name}, ${event.from === "cache" ? "from the plugin cache" : "already installed"}`;
      case "installing":
        mentioned.set(name, performance.now());
        return `- Installing ${name}...`;
      case "progress":
        if (performance.now() - (mentioned.get(name) ?? 0) < QUIET_MS) return undefined;
        mentioned.set(name, performance.now());
        return `- Still downloading ${name}: ${Math.round(event.received / 1e6)}${event.total ? ` of ${Math.round(event.total / 1e6)}` : ""} MB`;
      case "installed":
        return `- Installed ${name} (${trust(event.authentication)})`;
      case "lock-file":
        return `\nThe dependency lock file .terraform.lock.hcl was ${event.change}.\nCommit it, so that everyone gets the same providers.`;
      case "module-downloading":
        return `Downloading ${event.source}${event.version ? ` ${event.version}` : ""} for ${event.key}...`;
      case "module-found":
        return `- ${event.key} in ${event.directory}`;
    }
  };
}
