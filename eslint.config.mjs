export { default } from "@yuba/eslint-config";
