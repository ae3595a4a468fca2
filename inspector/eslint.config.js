import javascript from "@eslint/js";
import typescript from "typescript-eslint";

const markup = /^(innerHTML|outerHTML|insertAdjacentHTML|dangerouslySetInnerHTML)$/;

export default typescript.config(javascript.configs.recommended, typescript.configs.strict, {
  rules: {
    eqeqeq: "error",
    "no-restricted-syntax": [
      "error",
      {
        selector: `:matches(Identifier, JSXIdentifier)[name=${markup}]`,
        message: "Text from the program must never become markup.",
      },
    ],
  },
});
