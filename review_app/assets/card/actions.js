// What each key does, and how the list of keys describes it.
import { markableSteps, stepName } from "../conversation/transcript.js";
import { askWhySkipped, showEarlier, showKeys } from "./dialogs.js";
import { digitsOf } from "./draft.js";
import { hideSelection } from "./hiding.js";

const KEY_LIST = {
  Answer: [
    ["y n", "Yes or no, then on to the next question"],
    ["1–9", "Pick an option"],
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
    ["r", "Write the reply it should have given"],
    ["o", "Say in one sentence what any good reply does"],
    ["Esc", "Leave a text box"],
    ["h", "Hide the selected text as personal"],
  ],
  "Move on": [
    ["Enter", "Submit. In a text box: Ctrl+Enter"],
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
  const answer = (choose) => () =>
    session.edit((draft) => {
      const option = draft.question && choose(draft.question);
      if (option !== undefined) draft.answer(draft.cursor, option);
    });
  const named = (word) =>
    answer(({ options }) => options.find((each) => each.toLowerCase() === word));
  const digit = (key) => [
    key,
    answer((question) => question.options[digitsOf(question).indexOf(key)]),
  ];
  const direction = (event) => (event.shiftKey ? -1 : 1);

  return {
    ...Object.fromEntries([..."0123456789"].map(digit)),
    y: named("yes"),
    n: named("no"),
    x: answer(() => "not_applicable"),
    c: answer(() => "cannot_tell"),
    a: () => session.edit((draft) => draft.passRest()),
    ArrowUp: () => session.edit((draft) => draft.move(-1)),
    ArrowDown: () => session.edit((draft) => draft.move(1)),
    g: () => parts.form.toggleGuidance(),
    f: (event) => moveMark(session, parts.reader, -direction(event)),
    k: () => parts.form.focus("categories"),
    t: () => parts.form.focus("note"),
    r: () => parts.form.focus("suggested_reply"),
    o: () => parts.form.focus("criterion"),
    h: () => hideSelection(session, parts.reader),
    Enter: () => parts.form.submit(),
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

/** Moves the first-failure mark. It starts at the last step in view, and clears past either end. */
function moveMark(session, reader, by) {
  session.edit((draft) => {
    const steps = markableSteps(session.item.transcript);
    const placeOf = (name) => steps.findIndex((step) => stepName(step) === name);
    const marked = draft.content.first_failure;
    const place = marked ? placeOf(stepName(marked)) + by : placeOf(reader.lastStepInView());
    draft.change({ first_failure: steps[place] ?? null });
  });
  reader.scrollToMark();
}
