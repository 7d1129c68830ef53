export type { Authentication, InstallEvent, InstallOptions, OutsideRequest, PackageId, Place } from "./options.js";
export { loadCliConfig } from "./cli-config/load.js";
export type { CliConfig, InstallationMethod, OciLogin, OciSettings } from "./cli-config/model.js";

export { currentPlatform } from "./providers/layout.js";
export { readLockFile, writeLockFile } from "./providers/lock-file.js";
export type { Lock, Locks } from "./providers/lock-file.js";
export type { ProviderNeeds, Requirement } from "./providers/requirements.js";
export { installProviders } from "./providers/install.js";
export type { ProviderInstallOptions } from "./providers/install.js";
export { lockProviders } from "./providers/lock.js";
export type { LockOptions } from "./providers/lock.js";
export { mirrorProviders } from "./providers/mirror.js";
export type { MirrorOptions } from "./providers/mirror.js";
export type { PlatformOptions } from "./providers/platforms.js";
export { locateProviders } from "./providers/locate.js";
export type { LocatedProvider, LocatedProviders, LocateOptions } from "./providers/locate.js";

export { installedModules } from "./modules/installed.js";
export { moduleInstaller } from "./modules/installer.js";
export type { ModuleInstaller, ModuleInstallOptions } from "./modules/installer.js";
export { copyModule } from "./modules/copy.js";
export type { CopyOptions } from "./modules/copy.js";

export { discoverHost } from "./net/discover.js";
export { login, logout } from "./credentials/login.js";
export type { HostOptions, LoginOptions } from "./credentials/options.js";
export type { TokenStore } from "./credentials/store.js";
