export { followLinks, resolvePath } from "./paths.js";
