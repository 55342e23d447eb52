import js from "@eslint/js";
import jsdoc from "eslint-plugin-jsdoc";
import globals from "globals";

export default [
  { ignores: ["dist/", "bin/"] },
  js.configs.recommended,
  {
    plugins: { jsdoc },
    rules: { "jsdoc/require-param": "error", "jsdoc/require-param-type": "error", "jsdoc/check-param-names": "error", "jsdoc/valid-types": "error", eqeqeq: "error" },
  },
  { files: ["static/loader.js"], languageOptions: { sourceType: "script", globals: { ...globals.browser, Go: "readonly" } } },
  { files: ["static/worker.js"], languageOptions: { sourceType: "script", globals: { ...globals.worker, Go: "readonly" } } },
  { files: ["static/service-worker.js"], languageOptions: { sourceType: "script", globals: { ...globals.serviceworker, RELEASE: "readonly", FILES: "readonly" } } },
  { files: [".ci/*.js"], languageOptions: { globals: globals.node } },
];
