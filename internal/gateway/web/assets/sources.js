// Opens a citation's or a figure's page in a panel beside the text.
import { fetchPage, on, the } from "./page.js";

const panel = the("#source", HTMLDialogElement);
/** @type {HTMLElement | undefined} */
let opener;

on("click", "a[data-source]", async (link, event) => {
  if (event.metaKey || event.ctrlKey || event.shiftKey || !(link instanceof HTMLAnchorElement)) return;
  event.preventDefault();
  opener?.removeAttribute("aria-current");
  opener = link;
  const address = new URL(link.href);
  const turn = link.closest("[id^=turn-]")?.id.slice("turn-".length);
  if (turn) address.searchParams.set("turn", turn);
  const content = await fetchPage(address, ["*"]).then(({ page }) => page.querySelector("main"), () => null);
  if (opener !== link) return;
  if (!content) return location.assign(address);
  the("div", HTMLElement, panel).replaceChildren(...content.children);
  link.ariaCurrent = "true";
  panel.show();
  link.scrollIntoView({ block: "nearest" });
  the("[data-close]", HTMLElement, panel).focus();
  panel.scrollTop = 0;
  panel.querySelector(":is(.passage, .table, .facts) mark")?.scrollIntoView({ block: "nearest", inline: "center" });
});

panel.addEventListener("close", () => {
  opener?.removeAttribute("aria-current");
  opener?.focus({ preventScroll: true });
});

document.addEventListener("keydown", (event) => event.key === "Escape" && panel.close());
