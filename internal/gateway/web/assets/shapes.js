// Turns the fields of a few forms, which ask in people's terms, into what the API takes.

/** @param {string} title */
const slug = (title) => title.normalize("NFKD").toLowerCase().replace(/\p{M}/gu, "").match(/[a-z0-9]+/g)?.join("-").slice(0, 60) ?? `added-${Date.now()}`;

/** @type {Record<string, ((fields: Record<string, string>) => object) | undefined>} */
export const shapes = {
  skill: ({ name, ...rest }) => ({ ...rest, name: slug(name) }),
  guide: ({ title, content, ...rest }) => ({ ...rest, filename: `${slug(title)}.md`, content: `# ${title}\n\n${content}` }),
  // "repeats" is the last three fields of a cron line, "once", or empty to leave the timing as it is.
  schedule({ repeats, time, date, timezone, ...rest }) {
    const [hour, minute] = time.split(":").map(Number);
    if (repeats === "once" && !date) throw new Error("Choose the date.");
    if (!repeats) return rest;
    return { ...rest, schedule: { timezone, ...(repeats === "once" ? { at: `${date}T${time}:00` } : { cron: `${minute} ${hour} ${repeats}` }) } };
  },
};
