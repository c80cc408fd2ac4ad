// Sends a form with data-api to the JSON API. The attributes are those of ui.Call and ui.Input.
import { call, Refusal } from "./api.js";
import { changed, controls, valueOf } from "./fields.js";
import { announce, on, redraw, the } from "./page.js";
import { shapes } from "./shapes.js";
import { catchUp } from "./stale.js";

/** @param {HTMLFormElement} form */
function bodyOf(form) {
  if ("files" in form.dataset) {
    const fields = new FormData();
    for (const [name, value] of new FormData(form)) if (typeof value === "string" || value.name) fields.append(name, value);
    return fields;
  }
  const body = JSON.parse(form.dataset.body ?? "{}");
  for (const control of controls(form)) {
    if ("optional" in control.dataset && control.value === "") continue;
    const path = control.name.split(".");
    const parent = path.slice(0, -1).reduce((at, key, i) => (at[key] ??= /^\d+$/.test(path[i + 1]) ? [] : {}), body);
    parent[path[path.length - 1]] = valueOf(control);
  }
  return form.dataset.api?.startsWith("DELETE") ? undefined : (shapes[form.dataset.shape ?? ""]?.(body, changed(form)) ?? body);
}

/**
 * Finds the field that a refusal is about: the one it points to, the only one it mentions, or the form's usual suspect.
 * @param {HTMLElement} form
 * @param {Error} error
 */
function culprit(form, error) {
  const all = controls(form);
  const words = (/** @type {string} */ text) => ` ${text.toLowerCase().replace(/[^a-z0-9]+/g, " ").trim()} `;
  const exact = error instanceof Refusal ? error.exact : error.message;
  const said = words(exact);
  const quoted = all.filter((control) => control.value.length > 2 && exact.includes(`"${control.value}"`));
  const named = all.filter((control) => said.includes(words(control.name.split(".").pop() ?? "")));
  return all.find((control) => error instanceof Refusal && control.name === error.field)
    ?? [quoted, named].find((found) => found.length === 1)?.[0]
    ?? all.find((control) => control.name === form.dataset.blame);
}

/**
 * Shows what went wrong beside the field that caused it. Without an error it clears the last one.
 * @param {HTMLElement} form
 * @param {unknown} [error]
 */
export function complain(form, error) {
  form.querySelector(".error")?.remove();
  for (const control of controls(form)) ["aria-invalid", "aria-describedby"].forEach((name) => control.removeAttribute(name));
  if (!(error instanceof Error)) return;
  const control = culprit(form, error);
  if (!controls(form).length) return announce(error.message);
  const field = control?.name.split(".").pop() ?? "";
  const textContent = error.message.replaceAll(field, field.replaceAll("_", " "));
  const note = Object.assign(document.createElement("p"), { className: "error", role: "alert", id: `error-${Date.now()}`, textContent });
  (control?.closest(".field") ?? form).append(note);
  control?.setAttribute("aria-invalid", "true");
  control?.setAttribute("aria-describedby", note.id);
  control?.closest("details")?.setAttribute("open", "");
  control?.focus();
}

/**
 * Runs a form's work once at a time, and shows its failure.
 * @param {HTMLElement} form
 * @param {() => Promise<unknown>} work
 */
export async function busy(form, work) {
  if (form.ariaBusy) return;
  form.ariaBusy = "true";
  complain(form);
  await work().catch((error) => complain(form, error));
  form.ariaBusy = null;
}

/** @param {HTMLFormElement} form */
async function send(form) {
  const { api = "", then, reveal, done } = form.dataset;
  if ("edits" in form.dataset) await catchUp(form);
  const result = await (await call(api, bodyOf(form))).json().catch(() => ({}));
  if (then) {
    location.assign(then.replace(/\{(\w+)\}/g, (_, name) => encodeURIComponent(result[name])));
    // The form stays busy until the page has gone, so that a second press cannot do it twice.
    return new Promise((resolve) => addEventListener("pagehide", resolve, { once: true }));
  }
  if (reveal) {
    the("output", HTMLElement, form).textContent = the("[data-copy]", HTMLElement, form).dataset.copy = result[reveal];
    the(".secret", HTMLElement, form).hidden = false;
    form.closest("dialog")?.addEventListener("close", () => {
      the(".secret", HTMLElement, form).hidden = true;
      form.reset();
      redraw().catch(() => undefined); // the list catches up at the next visit
    }, { once: true });
    return;
  }
  form.closest("dialog")?.close();
  await redraw();
  if (form.isConnected) form.reset();
  if (done) announce(done);
}

/**
 * Fills in a form's empty fields, for a ui.Filler.
 * @param {HTMLFormElement} form
 * @param {DOMStringMap} filler
 */
async function fillIn(form, { api = "", fill = "" }) {
  announce("Looking it up…");
  /** @type {Record<string, string>} */
  const values = (await (await call(api, bodyOf(form))).json())[fill];
  const filled = controls(form).filter((control) => !control.value && (control.value = values[control.name] ?? ""));
  announce(filled.length ? "Filled in. Check it before you go on." : "Nothing more is known. Fill in the rest yourself.");
}

on("submit", "form[data-api]", (form, event) => {
  event.preventDefault();
  const button = event.submitter?.dataset;
  if (!(form instanceof HTMLFormElement)) return;
  if (button?.fill) void busy(form, () => fillIn(form, button));
  else if (!form.dataset.confirm || confirm(form.dataset.confirm)) void busy(form, () => send(form));
});

on("change", "form[data-auto]", (form) => form instanceof HTMLFormElement && form.requestSubmit());
