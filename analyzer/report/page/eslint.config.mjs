// Undefined names and wrong types are left to tsc.
const rules = [
  "array-callback-return", "curly", "eqeqeq", "no-constant-condition", "no-dupe-keys",
  "no-duplicate-imports", "no-else-return", "no-empty", "no-eval", "no-fallthrough",
  "no-implied-eval", "no-new-func", "no-self-compare", "no-shadow", "no-unreachable",
  "no-unused-vars", "no-useless-assignment", "no-var", "prefer-const",
];

export default [{
  files: ["**/*.js"],
  rules: {
    ...Object.fromEntries(rules.map((rule) => [rule, "error"])),
    "max-len": ["error", 100],
    "max-lines-per-function": ["error", 70],
    // A name from a profile must never be parsed as markup.
    "no-restricted-properties": ["error", { property: "innerHTML" }, { property: "outerHTML" },
      { property: "insertAdjacentHTML" }],
  },
}];
