// Keeps a form that was left open from undoing what someone else has saved since.
import { Refusal } from "./api.js";
import { controls, served, shown } from "./fields.js";
import { fetchPage } from "./page.js";

/**
 * Finds the same form on a newer copy of the page.
 * @param {HTMLFormElement} form
 * @param {Document} page
 */
function twinOf(form, page) {
  const names = new Set(controls(form).map((control) => control.name));
  return [...page.forms].find((other) => other.dataset.api === form.dataset.api && controls(other).some(({ name }) => names.has(name)));
}

/**
 * Brings the fields that the reader did not touch up to date. If both they and someone else have changed a field,
 * it refuses once, and shows the other value: sending the form again then replaces that.
 * @param {HTMLFormElement} form
 */
export async function catchUp(form) {
  if (!controls(form).length) return;
  const twin = twinOf(form, (await fetchPage(location.href, ["*"])).page);
  if (!twin) return; // the API says what has become of it
  const before = served(form);
  /** @type {Refusal | undefined} */
  let clash;
  for (const control of controls(form)) {
    const fresh = controls(twin).find(({ name }) => name === control.name);
    if (!fresh || shown(fresh) === before.get(control.name)) continue;
    const bothChanged = ![before.get(control.name), shown(fresh)].includes(shown(control));
    if (bothChanged && clash) continue; // it has its turn at the next press
    if (bothChanged) {
      const theirs = (fresh instanceof HTMLSelectElement ? fresh.selectedOptions[0].text : fresh.value).replaceAll("\n", "; ").slice(0, 300);
      const message = `While this form was open, someone ${theirs ? `changed this to “${theirs}”` : "emptied this"}. Save again to replace that with yours.`;
      clash = Object.assign(new Refusal(message), { field: control.name });
      fresh.value = control.value;
    }
    control.replaceWith(fresh);
  }
  if (clash) throw clash;
}
