// Paths are from the top of the repository, where `npm run check` runs the linter.
import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["web/dist"] },
  js.configs.recommended,
  { languageOptions: { globals: globals.browser } },
  { files: ["web/tests/**"], languageOptions: { globals: globals.node } },
];
