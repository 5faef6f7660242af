import js from "@eslint/js";

export default [
  { ignores: ["**/target"] },
  js.configs.recommended,
  // The type checker knows each environment's globals, and finds undefined names.
  { rules: { "no-undef": "off", eqeqeq: "error", "prefer-const": "error" } },
  // A page's scripts are joined, and share their top-level names.
  {
    files: ["src/**/*.js"],
    languageOptions: { sourceType: "script" },
    rules: { "no-unused-vars": ["error", { vars: "local" }] },
  },
];
