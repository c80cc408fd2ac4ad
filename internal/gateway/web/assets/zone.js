// Tells Cabinet the browser's time zone, when the page says that the viewer's is only a guess.
import { call } from "./api.js";
import { announce, redraw } from "./page.js";

/** @param {string} [timeZone] Such as "Etc/UTC", which gives "UTC". By default the browser's. */
const usualName = (timeZone) => Intl.DateTimeFormat("en", { timeZone }).resolvedOptions().timeZone;

/** @param {string} guessed */
async function tellZone(guessed) {
  const { timezone } = await (await call("POST /people/me/browser-zone", { timezone: usualName() })).json();
  if (usualName(timezone) === usualName(guessed)) return;
  announce(`Times are now in your zone, ${timezone.replaceAll("_", " ")}. You can change it in Settings.`);
  // The set-up pages show no time, and a redraw would empty a form that is being filled in.
  if (!document.body.matches(".alone")) await redraw({ unasked: true });
}

const { guessedZone } = document.body.dataset;
if (guessedZone) tellZone(guessedZone).catch(() => undefined); // the next page tries again
