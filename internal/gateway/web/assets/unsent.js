// Keeps a question that is being typed through a reload. It stays in this tab, and goes at sign-out.
import { announce, on } from "./page.js";

/**
 * Puts back what was last typed in this conversation, and saves whatever is typed from now on.
 * @param {HTMLTextAreaElement} box
 * @param {() => string} session
 * @param {() => File[]} files Only their names can be kept.
 */
export function keepUnsent(box, session, files) {
  const key = () => `unsent:${session()}`;
  const forget = () => sessionStorage.removeItem(key());
  const save = () => {
    const unsent = { text: box.value, names: files().map((file) => file.name) };
    if (unsent.text || unsent.names.length) sessionStorage.setItem(key(), JSON.stringify(unsent));
    else forget();
  };
  /** @type {{text?: string, names?: string[]}} */
  const { text = "", names = [] } = JSON.parse(sessionStorage.getItem(key()) ?? "{}");
  box.value ||= text;
  if (names.length) announce(`Attach ${names.join(", ")} again before you send.`);
  box.addEventListener("input", save);
  return { save, forget };
}

on("submit", "form[action='/auth/sign-out']", () => sessionStorage.clear());
