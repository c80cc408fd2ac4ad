// Dialogs, copying, the theme and dropped files.
import { call } from "./api.js";
import { whole } from "./long.js";
import { announce, on, the } from "./page.js";

/**
 * Copies what has been typed into a form on the page to the same fields of a dialog, whose Save then saves it.
 * @param {HTMLElement | null} from
 * @param {HTMLDialogElement} dialog
 */
function carry(from, dialog) {
  const fields = (/** @type {Element} */ within) => /** @type {HTMLInputElement[]} */ ([...within.querySelectorAll("[name]")]);
  for (const typed of from ? fields(from) : []) {
    const twin = fields(dialog).find((field) => field.name === typed.name);
    if (twin) twin.value = typed.value;
  }
}

on("click", "[data-open]", (button) => {
  const dialog = the(`#${button.dataset.open}`, HTMLDialogElement);
  carry(document.getElementById(button.dataset.carry ?? ""), dialog);
  dialog.showModal();
  const first = dialog.querySelector("input, select, textarea");
  if (first instanceof HTMLElement) first.focus();
});

on("click", "[data-close]", (button) => button.closest("dialog")?.close());

/**
 * Safari copies only during the press, but then waits for a promise of the content.
 * @param {Record<string, Promise<string>>} content By its media type.
 */
async function copy(content) {
  try {
    const blobs = Object.entries(content).map(([type, text]) => [type, text.then((ready) => new Blob([ready], { type }))]);
    await navigator.clipboard.write([new ClipboardItem(Object.fromEntries(blobs))]);
    announce("Copied");
  } catch {
    announce("The browser would not copy. Select the text and copy it yourself.");
  }
}

on("click", "[data-copy]", (button) => {
  const holder = Promise.resolve(button.dataset.long ? whole(button) : button);
  return copy({ "text/plain": holder.then(({ dataset }) => dataset.copy ?? "") });
});

on("click", "[data-copy-from]", (button) => {
  const fetched = call(`GET ${button.dataset.copyFrom}`).then((response) => response.json());
  return copy({ "text/html": fetched.then(({ html }) => html), "text/plain": fetched.then(({ text }) => text) });
});

on("click", "[data-switch-theme]", () => {
  const root = document.documentElement;
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  const next = (root.dataset.theme === "system" ? system : root.dataset.theme) === "dark" ? "light" : "dark";
  root.dataset.theme = next === system ? "system" : next;
  document.cookie = `cabinet_theme=${root.dataset.theme}; path=/app; max-age=31536000; samesite=lax`;
});

// On a phone, tabs scroll sideways.
for (const tab of document.querySelectorAll(".tabs [aria-current]")) {
  const { left, width } = tab.getBoundingClientRect();
  tab.parentElement?.scrollBy(left + width / 2 - innerWidth / 2, 0);
}

// The browser knows the time zones, and offers them as one is typed.
on("focusin", "input[name=timezone]:not([list])", (input) => {
  const zones = Object.assign(document.createElement("datalist"), { id: `zones-${document.querySelectorAll("datalist").length}` });
  zones.append(...Intl.supportedValuesOf("timeZone").map((zone) => new Option(zone)));
  input.after(zones);
  input.setAttribute("list", zones.id);
});

// Files dropped on a data-drop element count as chosen in its file input.
on("dragover", "[data-drop]", (zone, event) => {
  if (!event.dataTransfer?.types.includes("Files")) return;
  event.preventDefault();
  zone.classList.add("over");
});

on("dragleave", "[data-drop]", (zone, event) => {
  if (!(event.relatedTarget instanceof Node && zone.contains(event.relatedTarget))) zone.classList.remove("over");
});

on("drop", "[data-drop]", (zone, event) => {
  zone.classList.remove("over");
  const input = zone.querySelector("input[type=file]");
  if (!event.dataTransfer?.files.length || !(input instanceof HTMLInputElement)) return;
  event.preventDefault();
  input.files = event.dataTransfer.files;
  input.dispatchEvent(new Event("change", { bubbles: true }));
});
