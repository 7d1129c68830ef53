// Tests run on the packages' sources, transpiled without type checks, so no build has to come first.
const tsconfig = { target: "es2023", module: "commonjs", isolatedModules: true, sourceMap: true, rootDir: "." };

// A file named *.peers.test.ts needs outside programs. `npm run test:peers` installs them and sets YUBA_PEERS.
const withPeers = process.env.YUBA_TEST_SUITE === "peers";

module.exports = {
  testEnvironment: "node",
  testEnvironmentOptions: { customExportConditions: ["@yuba/source", "node", "node-addons"] },
  testMatch: [withPeers ? "<rootDir>/test/**/*.peers.test.ts" : "<rootDir>/test/**/*.test.ts"],
  testPathIgnorePatterns: withPeers ? [] : ["\\.peers\\.test\\.ts$"],
  passWithNoTests: withPeers,
  transform: { "\\.ts$": ["ts-jest", { tsconfig, diagnostics: false }] },
  moduleNameMapper: { "^(\\.{1,2}/.*)\\.js$": ["$1.js", "$1.ts"] },
  maxWorkers: 1,
  testTimeout: 60_000,
};
