// Rules for all the project's JavaScript. Paths are from the repository's root.
import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["**/node_modules/", "bin/", "dist/", "demo-out/"] },
  js.configs.recommended,
  { rules: { eqeqeq: ["error", "smart"], "no-var": "error", "prefer-const": "error" } },
  { files: ["tools/**"], languageOptions: { globals: globals.node } },
  { ignores: ["tools/**"], languageOptions: { globals: globals.browser } },
];
