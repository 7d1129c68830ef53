import js from "@eslint/js";
import globals from "globals";
import typescript from "typescript-eslint";

const processState = ["env", "cwd", "chdir", "exit", "exitCode", "argv", "stdin", "stdout", "stderr", "on", "once"];

export default typescript.config(
  { ignores: ["**/dist/", "**/terraform.d/", "**/.terraform/", "packages/cli/bundle/", "reference/", "**/fixtures/"] },
  js.configs.recommended,
  typescript.configs.recommended,
  {
    languageOptions: { globals: globals.node },
    rules: {
      eqeqeq: "error",
      // A synchronous `require` is how a heavy library is loaded only when it is used.
      "@typescript-eslint/no-require-imports": "off",
      "@typescript-eslint/no-unused-vars": ["error", { argsIgnorePattern: "^_", ignoreRestSiblings: true }],
    },
  },
  {
    files: ["packages/*/src/**/*.ts", "tooling/*/src/**/*.ts"],
    languageOptions: { parserOptions: { project: "./tsconfig.json" } },
    rules: {
      "@typescript-eslint/explicit-module-boundary-types": "error",
      "@typescript-eslint/no-floating-promises": "error",
      "@typescript-eslint/await-thenable": "error",
    },
  },
  {
    files: ["packages/*/src/**/*.ts"],
    ignores: ["packages/cli/**"],
    rules: {
      "no-console": "error",
      "no-restricted-properties": [
        "error",
        ...processState.map((property) => ({
          object: "process",
          property,
          message: "Only the CLI touches the process. Take this as an argument.",
        })),
      ],
    },
  },
  { files: ["**/test/**"], languageOptions: { globals: globals.jest } },
);
