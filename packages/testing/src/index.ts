export { runTests } from "./suite.js";
export type { TestOptions } from "./options.js";
export { mockProvider } from "./mock-factory.js";
export type { MockDefaults } from "./mock-factory.js";
export { junitXml } from "./junit.js";
export type { CleanupResult, FileResult, Leftover, RunResult, SuiteResult, TestEvent, TestStatus } from "./results.js";
