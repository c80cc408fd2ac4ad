// Calls of the JSON API, and their refusals.

/** A refusal, with the path of the field that caused it where the server names one. */
export class Refusal extends Error {
  /**
   * @param {string | {loc: string[], msg: string}[] | undefined} detail
   * @param {Parts} [parts] The same as data, where the server has that.
   */
  constructor(detail, parts) {
    const first = Array.isArray(detail) ? detail[0] : { loc: [], msg: detail ?? "Cabinet cannot be reached. Check that it is running, and try again." };
    super(first.msg.replace(/^expected length <= (\d+)/, "Use at most $1 characters.").replace(/^expected /, "Expected "));
    this.field = parts?.notice?.setting ?? first.loc.slice(1).join(".").replace(/\[(\d+)\]/g, ".$1");
    this.exact = this.message;
    this.message = worded(parts) ?? this.exact;
  }
}

/** @typedef {{notice?: {cause: string, remedy?: string, setting?: string, model?: string}, setting_name?: string}} Parts */

/**
 * Words a refusal for a page. The API's own sentence names settings and commands, as a programmer needs.
 * @param {Parts} [parts]
 */
function worded(parts) {
  if (!parts?.notice) return undefined;
  const { cause, remedy = "", model = "" } = parts.notice;
  const name = parts.setting_name ?? "the setting";
  return `${cause} ${remedy}`.trim()
    .replaceAll(model, model.slice(model.indexOf("/") + 1))
    .replace(/^\{setting\}/, name[0].toUpperCase() + name.slice(1))
    .replaceAll("{setting}", name);
}

/**
 * @param {string} route Such as "POST /people".
 * @param {FormData | object} [body]
 * @returns {Promise<Response>} A successful one.
 */
export async function call(route, body) {
  const [method, path] = route.split(" ");
  const request = body instanceof FormData || body === undefined
    ? { method, body }
    : { method, body: JSON.stringify(body), headers: { "Content-Type": "application/json" } };
  const response = await fetch(path, request).catch(() => Promise.reject(new Refusal(undefined)));
  if (response.status === 401) throw new Refusal("You have been signed out. Reload the page to sign in again.");
  if (!response.ok) {
    const problem = await response.json().catch(() => ({}));
    throw new Refusal(problem.detail ?? problem.error, problem);
  }
  return response;
}

/**
 * Reads the first frame of a turn's stream, which says that the turn is stored, and leaves. The turn goes on.
 * @param {Response} response
 * @returns {Promise<{session_id: string}>}
 */
export async function accepted(response) {
  let text = "";
  const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
  for (let piece = await reader?.read(); piece && !piece.done; piece = await reader?.read()) {
    const frame = /^data: (.*)\n/m.exec((text += piece.value));
    if (frame) {
      void reader?.cancel();
      return JSON.parse(frame[1]);
    }
  }
  throw new Refusal(undefined);
}
