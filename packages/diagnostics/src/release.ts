/** The release of OpenTofu whose language and formats Yuba implements, and that it gives as its own. */
export const LANGUAGE_VERSION = "1.13.0";
