// Programs that are taken from the machine, and installed from Debian's packages when it lacks them.
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { UsageError } from "../command.js";
import { onPath, runInstaller } from "./programs.js";

/** A PostgreSQL server program. Debian keeps them off PATH, in a folder for each version. */
export function postgresProgram(name: "initdb" | "postgres"): string | undefined {
  const home = "/usr/lib/postgresql";
  const versions = existsSync(home) ? readdirSync(home).sort((a, b) => Number(b) - Number(a)) : [];
  return onPath(name) ?? versions.map((version) => join(home, version, "bin", name)).find(existsSync);
}

/** For each Debian package, whether the machine has what it gives. */
const IS_PRESENT = {
  git: () => onPath("git"),
  postgresql: () => postgresProgram("initdb") && postgresProgram("postgres"),
  "openssh-server": () => existsSync("/usr/sbin/sshd"),
  "openssh-client": () => ["scp", "ssh-keygen", "ssh-agent", "ssh-add"].every(onPath),
  openssl: () => onPath("openssl"),
  wine: () => onPath("wine"),
  wine64: () => existsSync("/usr/lib/wine/wine64") || onPath("wine64"),
  "docker-registry": () => onPath("docker-registry"),
  chromium: () => process.env.CHROMIUM || ["chromium", "chromium-browser", "google-chrome"].some(onPath),
};

type SystemPackage = keyof typeof IS_PRESENT;

export function requireSystemPackages(wanted = Object.keys(IS_PRESENT) as readonly SystemPackage[]): void {
  const missing = (): SystemPackage[] => wanted.filter((name) => !IS_PRESENT[name]());
  if (missing().length > 0 && process.getuid?.() === 0 && onPath("apt-get")) {
    runInstaller("apt-get", ["update", "-qq"]);
    runInstaller("apt-get", ["install", "-y", "-qq", "--no-install-recommends", ...missing()], {
      DEBIAN_FRONTEND: "noninteractive",
    });
  }
  const names = missing().join(" ");
  if (names) throw new UsageError(`This machine lacks: ${names}. On Debian, run: sudo apt-get install ${names}`);
}
