export { renderPage } from "./page.js";
export type { PageOptions } from "./page.js";
export { renderRootsPage } from "./roots-page.js";
export { servePage } from "./server.js";
export type { ServedPage, ServeOptions } from "./server.js";
