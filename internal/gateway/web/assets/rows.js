// Removes a ui.Row from its form, and keeps the menus that point to rows in step with them.
import { on } from "./page.js";

/** @param {HTMLElement} row */
function choicesFor(row) {
  const { list, row: number } = row.dataset;
  return row.closest("form")?.querySelectorAll(`select[data-rows-of="${list}"] option[value="${number}"]`) ?? [];
}

on("click", "[data-remove-row]", (button) => {
  const row = button.closest("[data-row]");
  if (!(row instanceof HTMLElement)) return;
  const neighbour = [row.nextElementSibling, row.previousElementSibling].find((other) => other?.matches("[data-row]"));
  choicesFor(row).forEach((choice) => choice.remove());
  row.remove();
  neighbour?.querySelector("input")?.focus({ preventScroll: true });
});

on("input", "[data-row]", (row) => {
  const name = row.querySelector("input")?.value ?? "";
  choicesFor(row).forEach((choice) => (choice.textContent = name));
  row.querySelector("[data-remove-row]")?.setAttribute("aria-label", `Remove ${name}`);
});
