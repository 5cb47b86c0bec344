// The reviewer's notes on single messages, tool calls and selected words.
import { withPlaceholders } from "../conversation/text.js";
import { partsOf, stepName } from "../conversation/transcript.js";
import { fill, h } from "../dom.js";
import { button, whenChanged } from "./controls.js";

/** Returns `{elements, draw, add}`. `onMove` is called with a note that went to another message. */
export function spanNoteList(session, limits, onMove) {
  const rows = h("div", { class: "gs-span-notes" });
  const names = h("datalist", { id: "gs-known-categories" });
  const notes = () => session.draft.content.span_notes;
  const setNotes = (span_notes) => session.edit((draft) => draft.change({ span_notes }));
  const change = (at, fields) => setNotes(notes().with(at, { ...notes()[at], ...fields }));
  const focus = (at, selector) => rows.children[at]?.querySelector(selector).focus();

  function row({ quote }, at, parts) {
    const moveTo = (place) => {
      const step = parts[place]?.step;
      if (step) (change(at, step), onMove(step));
    };
    const place = h(
      "select",
      {
        class: "gs-field",
        "aria-label": `Message of note ${at + 1}`,
        disabled: quote !== "",
        onchange: () => moveTo(place.selectedIndex),
      },
      parts.map(({ step, title }) => h("option", { value: stepName(step) }, title)),
    );
    const note = h("textarea", {
      class: "gs-field",
      rows: 1,
      dir: "auto",
      "aria-label": `Note ${at + 1}`,
      placeholder: quote ? "What you noticed here" : "What you noticed here (↑ ↓ for another message)",
      maxlength: limits.spanNote,
      oninput: () => change(at, { note: note.value }),
      onkeydown: (event) => {
        const by = { ArrowUp: -1, ArrowDown: 1 }[event.key];
        if (by && !quote && note.value === "") moveTo(place.selectedIndex + by);
      },
    });
    const category = h("input", {
      class: "gs-field",
      dir: "auto",
      list: names.id,
      autocomplete: "off",
      "aria-label": `Kind of failure of note ${at + 1}`,
      placeholder: "Kind of failure, if any",
      maxlength: limits.category,
      oninput: (event) => {
        if (event.inputType === "insertText") complete(category, session.facts.categories);
        change(at, { category: category.value });
      },
      onkeydown: (event) => event.key === "Enter" && !event.isComposing && category.blur(),
    });
    const onclick = () => setNotes(notes().toSpliced(at, 1));
    return h(
      "div",
      { class: "gs-span-note" },
      h("span", { class: "gs-tag gs-note-tag" }, `Note ${at + 1}`),
      place,
      quote !== "" && h("q", { dir: "auto" }, withPlaceholders(quote)),
      note,
      category,
      button({ onclick, "aria-label": `Remove note ${at + 1}` }, "gs-quiet", "Remove"),
    );
  }

  // Rows are rebuilt only when one comes or goes, so that typing keeps its focus.
  const drawRows = whenChanged(({ quotes }) => {
    const parts = quotes.length > 0 ? partsOf(session.item.transcript) : [];
    fill(rows, notes().map((note, at) => row(note, at, parts)));
  });
  const drawNames = whenChanged((known) => fill(names, known.map((value) => h("option", { value }))));

  function draw() {
    drawRows({ item: session.item.id, quotes: notes().map(({ quote }) => quote) });
    if (notes().length > 0) drawNames(session.facts.categories.map(({ name }) => name));
    notes().forEach((note, at) => {
      const values = { select: stepName(note), textarea: note.note, input: note.category ?? "" };
      for (const [tag, value] of Object.entries(values)) {
        const field = rows.children[at].querySelector(tag);
        if (field.value !== value) field.value = value;
      }
    });
  }

  /** Starts a note on `{message, tool_call, quote}`. */
  function add(target) {
    if (!session.item || session.feedback) return;
    if (notes().length >= limits.spanNotes)
      return session.say(`An item can have ${limits.spanNotes} such notes.`, true);
    if (target.quote.length > limits.spanNote) return session.say("Select fewer words.", true);
    setNotes([...notes(), { ...target, note: "", category: null }]);
    focus(notes().length - 1, "textarea");
  }

  return { elements: [rows, names], draw, add };
}

/** Fills in the rest of a known name, selected, so that typing on or Delete still makes a new one. */
function complete(field, categories) {
  const typed = field.value;
  const known = categories.find(({ name }) => name.toLowerCase().startsWith(typed.toLowerCase()));
  if (!known || field.selectionStart < typed.length) return;
  field.value = typed + known.name.slice(typed.length);
  field.setSelectionRange(typed.length, field.value.length);
}
