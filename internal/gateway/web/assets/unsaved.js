// Asks before the reader leaves an editor whose changes are not saved.
import { changed } from "./fields.js";

addEventListener("beforeunload", (event) => {
  const form = document.querySelector("[data-unsaved] form");
  // A busy form is the one that is leaving, having been saved.
  if (form instanceof HTMLFormElement && !form.ariaBusy && changed(form).size) event.preventDefault();
});
