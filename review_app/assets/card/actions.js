// What each key does, and how the list of keys describes it.
import { markableSteps, stepName } from "../conversation/transcript.js";
import { askWhySkipped, showEarlier, showKeys } from "./dialogs.js";
import { hideSelection } from "./hiding.js";

const KEY_LIST = {
  Answer: [
    ["y n", "Yes or no, then on to the next question"],
    ["1–9", "Pick an option. On a scale to 10, type 10 for 10, and 1 and Enter for 1"],
    ["← →", "Prefer the left or the right reply"],
    ["=", "Call it a tie"],
    ["a", "Pass all that remain"],
    ["x", "Not applicable"],
    ["c", "Cannot tell"],
    ["↑ ↓", "Go to another question"],
    ["g", "Show guidance and examples"],
  ],
  Explain: [
    ["f", "Mark where it first went wrong. Again: earlier. With Shift: later"],
    ["k", "Choose or add a kind of failure"],
    ["t", "Type a note"],
    ["i", "Put a note on a message, or on the selected words"],
    ["r", "Write the reply it should have given"],
    ["o", "Say in one sentence what any good reply does"],
    ["Esc", "Leave a text box"],
    ["h", "Hide the selected text as personal"],
  ],
  "Move on": [
    ["Enter", "End a typed answer or several choices, or else submit. In a note: Ctrl+Enter"],
    ["s", "Skip"],
    ["w", "Skip, and say why"],
    ["u", "Undo the last answer, or the last item"],
    ["b", "Back to my earlier items"],
    ["l", "Leave an earlier item as it is"],
  ],
  Read: [
    ["Space", "Scroll down. With Shift: up"],
    ["d", "Scroll the documents. With Shift: up"],
    ["e", "Open or fold all tool calls"],
    ["p", "Open or fold the system prompt"],
    ["m", "Switch between Markdown and plain text"],
  ],
};

/** Maps each key to its action, which buttons call too. `parts` has `root`, `reader`, `form`. */
export function actionsFor(session, parts) {
  const answerKey = (key) => [
    key,
    () =>
      session.draft?.question?.kind === "number" && /\d/.test(key)
        ? parts.form.typeDigit(key)
        : session.edit((draft) => draft.question && draft.press(key)),
  ];
  const prefer = (side) => () =>
    session.edit((draft) => draft.question?.kind === "preference" && draft.choose(draft.cursor, side));
  const direction = (event) => (event.shiftKey ? -1 : 1);

  return {
    ...Object.fromEntries([..."0123456789+=ynxc"].map(answerKey)),
    ...(session.compares && { ArrowLeft: prefer("left"), ArrowRight: prefer("right") }),
    a: () => session.edit((draft) => draft.passRest()),
    ArrowUp: () => session.edit((draft) => draft.move(-1)),
    ArrowDown: () => session.edit((draft) => draft.move(1)),
    g: () => parts.form.toggleGuidance(),
    f: (event) => moveMark(session, parts.reader, -direction(event)),
    k: () => parts.form.focus("categories"),
    t: () => parts.form.focus("note"),
    i: () => addNote(session, parts),
    r: () => parts.form.focus("suggested_reply"),
    o: () => parts.form.focus("criterion"),
    h: () => hideSelection(session, parts.reader),
    // The button and Ctrl+Enter always submit.
    Enter: ({ type, ctrlKey, metaKey }) =>
      type === "click" || ctrlKey || metaKey ? parts.form.submit() : parts.form.goOn(),
    s: () => session.skip(),
    w: () => askWhySkipped(parts.root, session),
    u: () => session.undo(),
    b: () => showEarlier(parts.root, session),
    l: () => session.leaveRevisit(),
    " ": (event) => parts.reader.scroll(".gs-turns", direction(event)),
    PageDown: () => parts.reader.scroll(".gs-turns", 1),
    PageUp: () => parts.reader.scroll(".gs-turns", -1),
    d: (event) => parts.reader.scroll(".gs-sources", direction(event)),
    e: () => parts.reader.toggleFolds(".gs-call, .gs-result"),
    p: () => parts.reader.toggleFolds(".gs-fold.gs-system"),
    m: () => parts.reader.togglePlainText(),
    "?": () => showKeys(parts.root, KEY_LIST),
  };
}

/** Starts a note on the selected words, or else on the last message in view. */
function addNote(session, { reader, form }) {
  if (!session.item) return;
  const target = reader.noteTarget();
  if (!target) return session.say("Select words within one message.", true);
  getSelection().removeAllRanges();
  form.spanNotes.add(target);
}

/** Moves the first-failure mark. It starts at the last step in view, and clears past either end. */
function moveMark(session, reader, by) {
  session.edit((draft) => {
    const steps = markableSteps(session.item.transcript);
    const placeOf = (name) => steps.findIndex((step) => stepName(step) === name);
    const marked = draft.content.first_failure;
    if (steps.length === 0) return;
    const place = marked ? placeOf(stepName(marked)) + by : placeOf(reader.lastInView(".gs-step").dataset.step);
    draft.change({ first_failure: steps[place] ?? null });
  });
  reader.scrollToMark();
}
