export { reachable, reversed, topologicalOrder, topologicalOrderInSteps, transitiveReduction } from "./graph.js";
export type { Edges, Order } from "./graph.js";
export { Limiter } from "./limiter.js";
export { atOnce, breathe, eachInSteps, mapInSteps, mapInTurn, paced, unlessAborted } from "./pace.js";
export type { Steps } from "./pace.js";
export { walk } from "./walk.js";
export type { WalkOptions } from "./walk.js";
