// Finding, redrawing and announcing things on the page.

/**
 * Listens for an event on every element, present or future, that matches a selector.
 * @template {keyof DocumentEventMap} K
 * @param {K} type
 * @param {string} selector
 * @param {(element: HTMLElement, event: DocumentEventMap[K]) => unknown} handle
 */
export function on(type, selector, handle) {
  document.addEventListener(type, (event) => {
    const element = event.target instanceof Element ? event.target.closest(selector) : null;
    if (element instanceof HTMLElement) handle(element, event);
  });
}

/**
 * Returns the element that the page is known to have.
 * @template {Element} T
 * @param {string} selector
 * @param {new () => T} kind
 * @param {ParentNode} [within]
 * @returns {T}
 */
export function the(selector, kind, within = document) {
  const element = within.querySelector(selector);
  if (element instanceof kind) return element;
  throw new Error(`The page has no ${selector}.`);
}

let fading = 0;

/** @param {string} text */
export function announce(text) {
  const toast = the("#toast", HTMLElement);
  toast.textContent = text;
  clearTimeout(fading);
  fading = setTimeout(() => toast.replaceChildren(), 2500 + 40 * text.length);
}

/** @param {string} html The server's own, which has escaped whatever others wrote. */
export function parse(html) {
  return new DOMParser().parseFromString(html, "text/html");
}

/** The long parts of the page that the reader has asked to see whole. */
export const opened = /** @type {Set<string>} */ (new Set());

/**
 * @param {string | URL} address
 * @param {Iterable<string>} whole The names of the long parts not to hold back, or "*".
 */
export async function fetchPage(address, whole) {
  const response = await fetch(address, { headers: { "Cabinet-Whole": [...whole].join() } })
    .catch(() => Promise.reject(new Error("Cabinet cannot be reached. Check that it is running, and try again.")));
  return { response, page: parse(await response.text()) };
}

const regions = () => [...document.querySelectorAll("main:not(:has([data-region])), [data-region]")];

/** What the server sent for each part of the page, before anybody opened or typed anything in it. */
const served = new WeakMap(regions().flatMap((region) => [...region.children]).map((child) => [child, child.outerHTML]));

/**
 * Gives an element another's children. Those that the server has not changed stay as they are, with their selection and focus.
 * @param {Element} target
 * @param {Element} fresh
 */
export function patch(target, fresh) {
  const old = [...target.children];
  [...fresh.children].forEach((child, i) => {
    const streaming = old[i]?.id === child.id && old[i].hasAttribute("data-live") && child.hasAttribute("data-live");
    served.set(child, child.outerHTML);
    if (!old[i]) target.append(child);
    else if (!streaming && served.get(old[i]) !== served.get(child)) old[i].replaceWith(child);
    delete old[i];
  });
  old.forEach((child) => child.remove());
}

let redraws = 0;
let drawn = 0;

/**
 * Fetches the page again and redraws its data-region elements or, if it has none, all its content.
 * @param {{unasked?: boolean}} [options] A redraw that nobody asked for never leaves the page or closes a dialog.
 */
export async function redraw({ unasked } = {}) {
  const [mine, address] = [++redraws, location.href];
  const { response, page: fresh } = await fetchPage(address, opened);
  if (mine < drawn || address !== location.href || (unasked && document.querySelector(":modal"))) return;
  if (!response.ok || response.redirected) return unasked ? undefined : location.reload();
  drawn = mine;
  const focused = document.activeElement;
  for (const region of regions()) {
    const next = fresh.getElementById(region.id);
    if (next) patch(region, next);
  }
  document.title = fresh.title;
  if (focused && !focused.isConnected) (document.getElementById(focused.id) ?? the("main", HTMLElement)).focus({ preventScroll: true });
  document.dispatchEvent(new Event("redrawn"));
}
