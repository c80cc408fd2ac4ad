// Dialogs, copying, the theme and dropped files.
import { whole } from "./long.js";
import { announce, on, the } from "./page.js";

on("click", "[data-open]", (button) => {
  const dialog = the(`#${button.dataset.open}`, HTMLDialogElement);
  dialog.showModal();
  const first = dialog.querySelector("input, select, textarea");
  if (first instanceof HTMLElement) first.focus();
});

on("click", "[data-close]", (button) => button.closest("dialog")?.close());

on("click", "[data-copy]", async (button) => {
  try {
    // Safari copies only during the press, but then waits for a promise of the text.
    const text = Promise.resolve(button.dataset.long ? whole(button) : button).then(({ dataset }) => new Blob([dataset.copy ?? ""], { type: "text/plain" }));
    await navigator.clipboard.write([new ClipboardItem({ "text/plain": text })]);
    announce("Copied");
  } catch {
    announce("The browser would not copy. Select the text and copy it yourself.");
  }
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
  const zones = Object.assign(document.createElement("datalist"), { id: "zones" });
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
