// Sends questions, and follows the answer that the page says is being written.
import { accepted, call } from "./api.js";
import { busy } from "./forms.js";
import { announce, on, parse, patch, redraw, the } from "./page.js";
import { keepUnsent } from "./unsent.js";

/** @type {{address: string, stream: EventSource} | undefined} */
let following;

function follow() {
  const address = document.querySelector("[data-live]")?.getAttribute("data-live");
  if (address === following?.address) return;
  following?.stream.close();
  following = address ? { address, stream: new EventSource(address) } : undefined;
  if (!following) return;
  const { stream } = following;
  const part = (/** @type {string} */ selector) => the(`[data-live] ${selector}`, HTMLElement);
  const finish = () => {
    stream.close();
    following = undefined;
    redraw().catch(() => setTimeout(follow, 1000));
  };
  stream.onmessage = (event) => {
    /** @type {{done?: boolean, html: string, activity: string}} */
    const frame = JSON.parse(event.data);
    if (frame.done) return finish();
    patch(part(".prose"), parse(frame.html).body);
    if (part(".activity").textContent !== frame.activity) part(".activity").textContent = frame.activity;
  };
  stream.onopen = () => (part(".activity").textContent = "Thinking");
  // The browser connects again by itself, unless the server refused it.
  stream.onerror = () => {
    part(".activity").textContent = "Reconnecting. The answer goes on meanwhile";
    if (stream.readyState === EventSource.CLOSED) setTimeout(finish, 1000);
  };
}

/** @param {HTMLFormElement} form */
function compose(form) {
  const message = the("textarea", HTMLTextAreaElement, form);
  const picker = the("input[type=file]", HTMLInputElement, form);
  const session = () => decodeURIComponent(location.pathname.split("/")[3] ?? "");
  /** @type {File[]} */
  let files = [];
  // A message keeps its id until it changes, so sending it again after a failure cannot ask twice.
  let turnID = "";

  /** @param {File[]} chosen */
  const attach = (chosen) => {
    files = chosen;
    turnID = "";
    the(".attached", HTMLElement, form).replaceChildren(...files.map((file) => {
      const item = document.createElement("li");
      const onclick = () => { attach(files.filter((other) => other !== file)); message.focus(); };
      item.append(Object.assign(document.createElement("button"), { type: "button", textContent: file.name, ariaLabel: `Remove ${file.name}`, onclick }));
      return item;
    }));
    unsent.save();
  };

  const unsent = keepUnsent(message, session, () => files);

  /** @param {string} text What is typed in the box stays there, unless it is this. */
  const ask = async (text) => {
    turnID ||= crypto.getRandomValues(new Uint32Array(4)).join("-");
    const fields = { message: text, session_id: session(), client_turn_id: turnID, agent: form.dataset.agent ?? "" };
    const upload = new FormData();
    for (const [name, value] of Object.entries(fields)) upload.append(name, value);
    for (const file of files) upload.append("files", file);
    const turn = await accepted(await (files.length ? call("POST /chat/upload", upload) : call("POST /chat", fields)));
    if (message.value === text) message.value = "";
    attach([]);
    unsent.forget();
    history.replaceState(null, "", `/app/chat/${encodeURIComponent(turn.session_id)}`);
    unsent.save();
    await redraw();
    the(".scroll", HTMLElement).scrollTop = 0;
  };

  form.addEventListener("submit", (event) => {
    event.preventDefault();
    if (message.value.trim()) void busy(form, () => ask(message.value));
  });
  message.addEventListener("input", () => (turnID = ""));
  message.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing || matchMedia("(pointer: coarse)").matches) return;
    event.preventDefault();
    if (message.value.trim()) form.requestSubmit();
  });
  message.addEventListener("paste", ({ clipboardData }) => {
    if (clipboardData?.files.length && !clipboardData.getData("text/plain")) attach([...files, ...clipboardData.files]);
  });
  picker.addEventListener("change", () => {
    attach([...files, ...(picker.files ?? [])]);
    picker.value = "";
    message.focus();
  });
  on("click", "[data-ask]", (button) => {
    turnID = "";
    message.focus();
    const text = button.textContent ?? "";
    message.value ||= text;
    void busy(form, () => ask(text));
  });
  on("click", ".stop", () => {
    message.focus();
    call("POST /chat/stop", { session_id: session() }).catch((error) => announce(error.message));
  });
}

const composer = document.querySelector("#composer");
if (composer instanceof HTMLFormElement) compose(composer);
// On a narrow screen the list of conversations is folded away, but not when it is what was asked for.
const results = document.querySelector("[data-results]");
if (results instanceof HTMLElement && !results.checkVisibility()) results.showPopover();
document.addEventListener("redrawn", follow);
follow();
