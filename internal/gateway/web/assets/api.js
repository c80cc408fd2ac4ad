// Calls of the JSON API, and their refusals.

/** A refusal, with the path of the field that caused it where the server names one. */
export class Refusal extends Error {
  /** @param {string | {loc: string[], msg: string}[] | undefined} detail */
  constructor(detail) {
    const first = Array.isArray(detail) ? detail[0] : { loc: [], msg: detail ?? "Cabinet cannot be reached. Check that it is running, and try again." };
    super(first.msg.replace(/^expected length <= (\d+)/, "Use at most $1 characters.").replace(/^expected /, "Expected "));
    this.field = first.loc.slice(1).join(".").replace(/\[(\d+)\]/g, ".$1");
    this.exact = this.message;
  }

  /**
   * Makes a refusal whose message is for a reader. The API's own names settings and fields as a programmer needs.
   * @param {ConstructorParameters<typeof Refusal>[0]} detail
   */
  static async worded(detail) {
    const refusal = new Refusal(detail);
    const response = await fetch("/app/wording", { method: "POST", body: refusal.exact }).catch(() => undefined);
    if (response?.ok) refusal.message = await response.json();
    return refusal;
  }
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
  if (!response.ok) throw await Refusal.worded(await response.json().then((body) => body.detail ?? body.error, () => undefined));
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
