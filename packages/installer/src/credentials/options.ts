import type { InstallOptions } from "../options.js";
import type { TokenStore } from "./store.js";

/** What a call about one host's credentials takes. */
export interface HostOptions extends InstallOptions {
  readonly hostname: string;
}

/** The host to log in to, and how to talk to the user. */
export interface LoginOptions extends HostOptions {
  /** Shows the user a page. Print the address too, as there may be no browser. */
  readonly openBrowser: (url: string) => void | Promise<void>;
  /** Asked before the browser opens, with the place that the token would go to. */
  readonly confirm?: (store: TokenStore) => Promise<boolean>;
  /** For a host whose page shows a token for the user to paste. */
  readonly askToken?: () => Promise<string>;
}
