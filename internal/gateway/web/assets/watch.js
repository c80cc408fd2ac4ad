// Redraws a page with data-watch when something that it shows has changed.
import { redraw } from "./page.js";

const address = document.querySelector("[data-watch]")?.getAttribute("data-watch");
/** @type {EventSource | undefined} */
let stream;
let stale = false;
let drawing = false;

// An open dialog would be lost in a redraw, so it waits for that to close.
async function catchUp() {
  if (!stale || drawing || document.querySelector(":modal")) return;
  [stale, drawing] = [false, true];
  await redraw({ unasked: true }).catch(() => undefined); // the stream asks again when it is back
  drawing = false;
  stale ||= document.querySelector(":modal") !== null;
  await catchUp();
}

// Browsers allow few connections to one server, so a tab that is out of sight gives its own up.
function listen() {
  stream?.close();
  if (!address || document.hidden) return;
  stream = new EventSource(address);
  stream.onmessage = () => {
    stale = true;
    void catchUp();
  };
}

document.addEventListener("visibilitychange", listen);
document.addEventListener("close", catchUp, { capture: true });
listen();
