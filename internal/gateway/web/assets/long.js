// Fetches the parts of a page that the server held back for their length.
import { announce, fetchPage, on, opened } from "./page.js";

/**
 * Returns the whole of what an element with data-long stands for.
 * @param {HTMLElement} part
 */
export async function whole(part) {
  const name = part.dataset.long ?? "";
  const found = (await fetchPage(location.href, [name])).page.querySelector(`[data-long="${name}"]`);
  if (found instanceof HTMLElement) return found;
  throw new Error("The page has changed. Reload it.");
}

on("click", "[data-whole]", async (button) => {
  const part = button.closest("[data-long]");
  if (!(part instanceof HTMLElement)) return;
  opened.add(part.dataset.long ?? "");
  try {
    part.replaceChildren(...(await whole(part)).childNodes);
    part.focus({ preventScroll: true });
  } catch (error) {
    announce(error instanceof Error ? error.message : "");
  }
});
