// Opens the page, or says why it cannot.
import { render } from "preact";

const root = document.getElementById("page") ?? document.body;
try {
  const { Page } = await import("./shell/page");
  root.replaceChildren();
  render(<Page />, root);
} catch (error) {
  root.replaceChildren();
  render(
    <p class="opening" role="alert">
      This recording cannot be opened. {error instanceof Error ? error.message : String(error)}
    </p>,
    root,
  );
}
