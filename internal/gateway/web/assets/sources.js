// Opens a citation's or a figure's page in a panel beside the text.
import { fetchPage, on, the } from "./page.js";

const panel = the("#source", HTMLDialogElement);
/** @type {HTMLElement | undefined} */
let opener;
let requests = 0;

on("click", "a[data-source]", async (link, event) => {
  if (event.metaKey || event.ctrlKey || event.shiftKey || !(link instanceof HTMLAnchorElement)) return;
  event.preventDefault();
  // A link in the panel leads on from what the opener showed, so closing still returns to the opener.
  if (!panel.contains(link)) {
    opener?.removeAttribute("aria-current");
    opener = link;
  }
  const request = ++requests;
  const address = new URL(link.href);
  const turn = opener?.closest("[id^=turn-]")?.id.slice("turn-".length);
  if (turn) address.searchParams.set("turn", turn);
  link.ariaBusy = "true";
  const content = await fetchPage(address, ["*"]).then(({ page }) => page.querySelector("main"), () => null);
  link.ariaBusy = null;
  if (request !== requests) return;
  if (!content) return location.assign(address);
  the("div", HTMLElement, panel).replaceChildren(...content.children);
  opener?.setAttribute("aria-current", "true");
  panel.show();
  opener?.scrollIntoView({ block: "nearest" });
  the("[data-close]", HTMLElement, panel).focus();
  panel.scrollTop = 0;
  showCells();
  const lit = panel.querySelector(".grid td:has(mark), .paper, a.input, :is(.passage, .table, .facts) mark");
  lit?.scrollIntoView({ block: "nearest", inline: lit.closest(".grid") ? "nearest" : "center" });
});

/** Scrolls each sheet sideways to its lit cell. */
function showCells() {
  const spare = 48;
  for (const sheet of document.querySelectorAll(".original .grid")) {
    const cell = [...sheet.querySelectorAll("td:has(mark)")].pop();
    if (cell) sheet.scrollLeft += cell.getBoundingClientRect().right - sheet.getBoundingClientRect().right + spare;
  }
}

showCells();
addEventListener("resize", showCells);

panel.addEventListener("close", () => {
  opener?.removeAttribute("aria-current");
  opener?.focus({ preventScroll: true });
});

document.addEventListener("keydown", (event) => event.key === "Escape" && panel.close());
