// Reads the fields of a form. The attributes are those of ui.Input.

/** @typedef {HTMLInputElement | HTMLSelectElement | HTMLTextAreaElement} Control */

/** @param {Element} form */
export function controls(form) {
  return /** @type {Control[]} */ ([...form.querySelectorAll(":is(input, select, textarea)[name]")]);
}

/** @param {string} text */
const linesOf = (text) => text.split("\n").map((line) => line.trim()).filter(Boolean);

/**
 * Reads lines of "name: value". A value that is JSON, such as a number, is sent as that.
 * @param {string} text
 * @returns {[string, unknown][]}
 */
function pairsOf(text) {
  return linesOf(text).map((line) => {
    const [, name, value] = /^(.+?): (.+)$/.exec(line) ?? /^(.+?):(.+)$/.exec(line) ?? [];
    if (!name) throw new Error(`Put a colon between the name and the value in "${line}".`);
    try {
      return [name.trim(), JSON.parse(value)];
    } catch {
      return [name.trim(), value.trim()];
    }
  });
}

/** @param {Control} control */
export function valueOf(control) {
  if (control instanceof HTMLInputElement && control.type === "checkbox") return control.checked;
  if (control instanceof HTMLTextAreaElement && "pairs" in control.dataset) {
    const removed = pairsOf(control.defaultValue).map(([name]) => [name, null]);
    return Object.fromEntries([...removed, ...pairsOf(control.value)]);
  }
  if ("lines" in control.dataset) return linesOf(control.value);
  if ("number" in control.dataset) return control.value === "" ? null : Number(control.value);
  return control.value;
}

/**
 * Returns what a field shows, for comparing.
 * @param {Control} control
 */
export function shown(control) {
  if (control instanceof HTMLInputElement && control.type === "checkbox") return control.checked ? "ticked" : "not ticked";
  return control.value;
}

/**
 * Returns what each field showed when the server sent the form, by its name.
 * @param {HTMLFormElement} form
 */
export function served(form) {
  const copy = /** @type {HTMLFormElement} */ (form.cloneNode(true));
  copy.reset();
  return new Map(controls(copy).map((control) => [control.name, shown(control)]));
}

/**
 * Returns the names of the fields that the reader has changed.
 * @param {HTMLFormElement} form
 */
export function changed(form) {
  const before = served(form);
  return new Set(controls(form).filter((control) => shown(control) !== before.get(control.name)).map((control) => control.name));
}
