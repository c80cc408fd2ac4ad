// Scrolls to the part of a page that a search or a citation led to, and points out the words of its data-found.

/**
 * @param {HTMLElement} part
 * @param {string} text
 */
function rangesOf(part, text) {
  const ranges = [];
  const nodes = document.createTreeWalker(part, NodeFilter.SHOW_TEXT);
  const pattern = new RegExp(text.replace(/[.*+?^${}()|[\]\\]/g, "\\$&"), "gi");
  for (let node = nodes.nextNode(); node; node = nodes.nextNode()) {
    for (const { index, 0: match } of node.textContent?.matchAll(pattern) ?? []) {
      const range = new Range();
      range.setStart(node, index);
      range.setEnd(node, index + match.length);
      ranges.push(range);
    }
  }
  return ranges;
}

const part = document.querySelector("[data-found]");
if (part instanceof HTMLElement) {
  const words = (part.dataset.found ?? "").split(/\s+/).filter((word) => word.length > 1);
  // The rarest word says best where the hit is.
  const hits = words.map((word) => rangesOf(part, word)).filter((ranges) => ranges.length).sort((a, b) => a.length - b.length);
  CSS.highlights?.set("found", new Highlight(...hits.flat()));
  const place = hits[0]?.[0].startContainer.parentElement;
  place?.closest("tr")?.classList.add("found");
  (place ?? part).scrollIntoView({ block: place ? "center" : "start", inline: "nearest" });
}
