import js from "@eslint/js";

// Text from a model or a document must never be parsed as markup in the browser.
const markup = {
  selector: "AssignmentExpression[left.property.name=/^(inner|outer)HTML$/], Property[key.name='innerHTML'], CallExpression[callee.property.name='insertAdjacentHTML']",
  message: "Set textContent, or let the server render it.",
};

export default [
  js.configs.recommended,
  {
    rules: {
      "no-undef": "off", // tsc knows the browser's names
      eqeqeq: "error",
      "no-eval": "error",
      "no-implied-eval": "error",
      "no-var": "error",
      "prefer-const": "error",
      "no-restricted-syntax": ["error", markup],
    },
  },
];
