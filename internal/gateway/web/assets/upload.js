// Uploads documents one after another, each with its progress and what came of it.
import { call, Refusal } from "./api.js";
import { on, redraw, the } from "./page.js";

/**
 * @typedef {object} Receipt
 * @property {number} id
 * @property {string} filename
 * @property {number} version
 * @property {boolean} unchanged
 * @property {string} visibility
 * @property {string} [earlier_visibility]
 * @property {string[]} [hidden_sheets]
 * @property {boolean} [share_hidden_sheets]
 * @property {string[]} notices
 * @property {string[]} [similar]
 * @property {string} [books]
 * @property {string} [books_offer]
 * @property {string} [recognised]
 */

/**
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag
 * @param {Partial<HTMLElementTagNameMap[K]>} properties
 */
const make = (tag, properties) => Object.assign(document.createElement(tag), properties);

/**
 * Uses XMLHttpRequest, since fetch does not tell how much has been sent.
 * @param {FormData} body
 * @param {(share: number) => void} onProgress
 * @returns {Promise<Receipt>}
 */
function post(body, onProgress) {
  return new Promise((resolve, reject) => {
    const request = Object.assign(new XMLHttpRequest(), { responseType: "json" });
    request.upload.onprogress = (event) => onProgress(event.loaded / event.total);
    request.onloadend = () => (request.status === 200 ? resolve(request.response) : reject(new Refusal(request.response?.detail, request.response)));
    request.open("POST", "/documents");
    request.send(body);
  });
}

/** @type {Record<string, string>} */
const audiences = { team: "Everyone sees it.", leadership: "Leadership sees it.", private: "Only you see it." };

/**
 * Shows a stored document's notices, and a button for each choice that they leave to the uploader.
 * @param {HTMLElement} place
 * @param {Receipt} receipt
 * @param {string} [done] What the last choice did.
 */
function showChoices(place, receipt, done) {
  const route = (/** @type {string} */ more) => `/documents/${encodeURIComponent(receipt.filename)}${more}?id=${receipt.id}`;
  /**
   * @param {string} label
   * @param {string} api
   * @param {object} body
   * @param {string} outcome
   */
  const choice = (label, api, body, outcome) => {
    const button = make("button", { type: "button", textContent: label });
    button.onclick = async () => {
      try {
        const changed = await (await call(api, body)).json();
        // Marking the books answers with only what it changed.
        const now = "id" in changed ? changed : { ...receipt, books_offer: "", ...changed };
        showChoices(place, now, `${outcome} ${audiences[now.visibility]}`);
      } catch (error) {
        button.replaceWith(make("p", { className: "error", textContent: error instanceof Error ? error.message : "" }));
      }
      await redraw();
    };
    place.append(button);
  };
  place.replaceChildren(...receipt.notices.map((notice) => make("p", { className: "notice warn", textContent: notice })));
  if (done) place.prepend(make("p", { className: "hint", textContent: done }));
  if (receipt.earlier_visibility) {
    choice("Share it with everyone", `PATCH ${route("")}`, { visibility: receipt.earlier_visibility }, "Shared.");
    choice("Keep it for leadership", `PATCH ${route("")}`, { visibility: receipt.visibility }, "Kept.");
  }
  if (receipt.visibility === "team" && receipt.hidden_sheets?.length && !receipt.share_hidden_sheets) {
    choice("Share hidden sheets too", `PATCH ${route("")}`, { share_hidden_sheets: true }, "Shared in full.");
  }
  if (receipt.recognised && (receipt.books === "actual" || receipt.books === "budget")) {
    place.append(make("p", { className: "hint", textContent: `In the books: ${receipt.recognised}.` }));
  }
  if (receipt.books_offer) {
    const label = receipt.books_offer === "budget" ? "Use as our budget" : "Use as our actuals";
    choice(label, `PUT ${route("/books")}`, { books: receipt.books_offer }, "It now counts in the numbers.");
  }
  for (const older of receipt.similar ?? []) {
    choice(`This replaces ${older}`, `POST ${route("/supersede")}`, { replaces: older }, `It is now the latest version of ${older}.`);
  }
}

let queue = Promise.resolve();

/**
 * @param {HTMLFormElement} form
 * @param {File} file
 */
function upload(form, file) {
  const body = new FormData(form);
  body.append("file", file);
  const state = make("span", { className: "badge plain", textContent: "Waiting" });
  const bar = make("progress", { className: "info", value: 0, ariaLabel: file.name });
  const row = make("li", {});
  row.append(make("span", { textContent: file.name }), state, bar);
  the(".uploads", HTMLElement, form).append(row);
  queue = queue.then(async () => {
    try {
      const receipt = await post(body, (share) => {
        bar.value = share;
        state.textContent = share < 1 ? "Sending" : "Reading";
      });
      const outcome = receipt.unchanged ? "Already here" : receipt.version > 1 ? `Version ${receipt.version}` : "Added";
      Object.assign(state, { className: "badge good", textContent: outcome });
      showChoices(row.appendChild(make("div", { className: "choices" })), receipt);
    } catch (error) {
      Object.assign(state, { className: "badge bad", textContent: "Not added" });
      row.append(make("p", { className: "error", textContent: error instanceof Error ? error.message : "" }));
    }
    bar.remove();
    await redraw().catch(() => undefined); // the list catches up at the next visit
  });
}

on("change", "form[data-upload] input[type=file]", (input) => {
  if (!(input instanceof HTMLInputElement) || !input.form) return;
  for (const file of input.files ?? []) upload(input.form, file);
  input.value = "";
});
