// The component behind `show_conversation`.
import { fill, h, rootIn } from "../dom.js";
import { prefersPlainText, renderTranscript, scrollToStep, setPlainText } from "./transcript.js";

const drawn = new WeakMap();

export default function view({ parentElement, data }) {
  const root = rootIn(parentElement, "gs-view");
  // A rerun of the screen must not close the folds or lose the reader's place.
  if (drawn.get(root) === JSON.stringify(data)) return;
  drawn.set(root, JSON.stringify(data));
  root.style.setProperty("--gs-most-height", data.height ? `${data.height / 16}rem` : "none");

  const place = h("div", { "data-testid": "transcript" });
  const draw = () => {
    fill(place, renderTranscript(data.transcript, { marked: data.marked, sideTitles: data.side_titles }));
    scrollToStep(place);
  };
  const onchange = (event) => {
    setPlainText(event.target.checked);
    draw();
  };
  const box = h("input", { type: "checkbox", checked: prefersPlainText(), onchange });
  fill(root, place, h("label", { class: "gs-plain-switch" }, box, "Plain text"));
  draw();
}
