// Shows in a drawn conversation which messages and words have a note.
import { h } from "../dom.js";
import { partAt, tagsOf } from "./transcript.js";

/** Tags the part that each note is on with its `name`, and highlights the words that it quotes. */
export function showNotes(root, notes) {
  for (const tag of root.querySelectorAll(".gs-note-tag")) tag.remove();
  const ranges = notes.flatMap((note) => {
    const part = partAt(root, note);
    if (!part) return [];
    tagsOf(part).append(h("bdi", { class: "gs-tag gs-note-tag" }, note.name));
    return (note.quote && rangeOf(part.lastChild, note.quote)) || [];
  });
  // An older browser shows the tags alone.
  CSS.highlights?.set("gs-quoted", new Highlight(...ranges));
}

/** Finds words across elements, whatever the spaces and line breaks between them. */
function rangeOf(element, words) {
  const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
  const places = [];
  let letters = "";
  while (walker.nextNode()) {
    for (const { 0: letter, index } of walker.currentNode.data.matchAll(/\S/g)) {
      letters += letter;
      places.push([walker.currentNode, index]);
    }
  }
  const wanted = words.replace(/\s/g, "");
  const start = wanted ? letters.indexOf(wanted) : -1;
  if (start < 0) return null;
  const [range, [last, offset]] = [new Range(), places[start + wanted.length - 1]];
  range.setStart(...places[start]);
  range.setEnd(last, offset + 1);
  return range;
}
