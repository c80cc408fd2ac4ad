// Dialogs, copying, the theme and dropped files.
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
    await navigator.clipboard.writeText(button.dataset.copy ?? "");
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
