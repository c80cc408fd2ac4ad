// Turns the fields of a few forms, which ask in people's terms, into what the API takes.
import { Refusal } from "./api.js";

/** @param {string} title */
const slug = (title) => title.normalize("NFKD").toLowerCase().replace(/\p{M}/gu, "").match(/[a-z0-9]+/g)?.join("-").slice(0, 60) ?? `added-${Date.now()}`;

/** @typedef {Record<string, string>} Fields */

/**
 * Each function gets the fields, and the names of those that were changed.
 * @type {Record<string, ((fields: Fields, changed: Set<string>) => object) | undefined>}
 */
export const shapes = {
  skill: ({ name, ...rest }) => ({ ...rest, name: slug(name) }),
  guide: ({ title, content, ...rest }) => ({ ...rest, filename: `${slug(title)}.md`, content: `# ${title}\n\n${content}` }),
  schedule,
  // A timing that nobody touched is not sent: it may have passed, or hold more than the form can show.
  editedSchedule(fields, changed) {
    const retimed = ["repeats", "time", "date"].some((name) => changed.has(name));
    return schedule(retimed ? fields : { ...fields, repeats: "" });
  },
  draft,
  recipients: ({ to, note, format, version }) => ({ to: ticked(to), note, format, version }),
  members: ({ name, to }) => ({ name, members: ticked(to) }),
  scenario,
};

/** @param {Fields} fields "repeats" is the last three fields of a cron line, "once", or empty to leave the timing as it is. */
function schedule({ repeats, time, date, timezone, ...rest }) {
  if (!repeats) return rest;
  if (repeats === "once" && !date) throw Object.assign(new Refusal("Choose the date."), { field: "date" });
  const [hour, minute] = time.split(":").map(Number);
  const timing = repeats === "once" ? { at: `${date}T${time}:00` } : { cron: `${minute} ${hour} ${repeats}` };
  return { ...rest, schedule: { timezone, ...timing } };
}

/**
 * In the draft of a company, a menu holds the number of the row that it means, so that it follows a corrected name.
 * @param {object} fields
 */
function draft(fields) {
  const { people, departments, goals, ...rest } = /** @type {Record<string, Fields[] | null>} */ (fields);
  // A row that was removed has no fields left, and so no name.
  const kept = (/** @type {Fields[] | null} */ rows) => (rows ?? []).filter((row) => "full_name" in row || "title" in row);
  const name = (/** @type {string} */ row) => (row && people?.[Number(row)].full_name) ?? "";
  return {
    ...rest,
    // An empty box beside a new name is no wish to demote a colleague who turns out to have that name.
    people: kept(people).map((person) => ({ ...person, leadership: person.person_id ? person.leadership : person.leadership || undefined })),
    departments: kept(departments).map((department) => ({ ...department, head_person_name: name(department.head_person_name) })),
    goals: kept(goals).map((goal) => ({
      ...goal,
      owner_name: name(goal.owner_name),
      department_title: departments?.[Number(goal.department_title)].title,
    })),
  };
}

/**
 * The fields "input0", "input1" and so on stand for the cells in "inputs", each with the value that the workbook has.
 * @param {object} fields
 * @param {Set<string>} changed
 */
function scenario(fields, changed) {
  const { inputs, changes, cell, value, ...rest } = /** @type {{inputs: string[][] | null, changes: {cell: string, value?: string, add?: string, row?: object}[], cell: string, value: string}} */ (fields);
  const body = /** @type {Fields} */ (rest);
  let all = changes;
  (inputs ?? []).forEach(([address, original], i) => {
    const typed = body[`input${i}`].trim();
    delete body[`input${i}`];
    if (!changed.has(`input${i}`)) return;
    all = all.filter((change) => change.cell !== address || change.row);
    // A number typed where a percentage stood is one too, as in a spreadsheet.
    const meant = original.endsWith("%") && /^-?[\d.]+$/.test(typed) ? `${typed}%` : typed;
    if (meant !== original) all.push({ cell: address, value: meant });
  });
  if (value && !cell) throw Object.assign(new Refusal("Say which cell gets this value."), { field: "cell" });
  return { ...body, changes: cell ? [...all, { cell, value }] : all };
}

/**
 * Returns the names of the ticked boxes of a group. Each was encoded to serve as a field's name, after one letter.
 * @param {unknown} boxes
 */
function ticked(boxes) {
  const names = Object.entries(boxes ?? {}).filter(([, on]) => on).map(([name]) => decodeURIComponent(name.slice(1)));
  if (!names.length) throw new Refusal("Tick at least one.");
  return names;
}
