// Uploads documents one after another, each with its progress and what came of it.
import { call, Refusal } from "./api.js";
import { on, redraw, the } from "./page.js";

/** @typedef {{id: number, filename: string, version: number, unchanged: boolean, notices: string[], similar: string[]}} Receipt */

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
    request.onloadend = () => (request.status === 200 ? resolve(request.response) : Refusal.worded(request.response?.detail).then(reject, reject));
    request.open("POST", "/documents");
    request.send(body);
  });
}

/**
 * @param {Receipt} receipt
 * @param {string} older
 */
function offerToReplace(receipt, older) {
  const button = make("button", { type: "button", textContent: `This replaces ${older}` });
  button.onclick = async () => {
    const outcome = await call(`POST /documents/${encodeURIComponent(receipt.filename)}/supersede?id=${receipt.id}`, { replaces: older })
      .then(() => `It is now the latest version of ${older}.`, (error) => error.message);
    button.replaceWith(make("p", { className: "hint", textContent: outcome }));
    await redraw();
  };
  return button;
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
      row.append(...receipt.notices.map((notice) => make("p", { className: "notice warn", textContent: notice })));
      row.append(...receipt.similar.map((older) => offerToReplace(receipt, older)));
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
