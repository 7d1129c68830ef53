export { runTests } from "./suite.js";
export { junitXml } from "./junit.js";
export type {
  CleanupResult,
  FileResult,
  Leftover,
  RunResult,
  SuiteResult,
  TestEvent,
  TestOptions,
  TestStatus,
} from "./results.js";
