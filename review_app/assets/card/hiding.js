// Marking text that redaction missed. The text goes straight to the server and is never kept here.

const COVER = "█████";

export async function hideSelection(session, reader) {
  const { item } = session;
  const text = reader.selectedText();
  if (!item) return;
  if (!text) return session.say("Select the personal text in the conversation first.", true);
  const before = item.transcript;
  getSelection().removeAllRanges();
  item.transcript = covered(before, text);
  session.say("Hiding it…");
  try {
    await session.ask("marks", { conversation_id: item.id, text });
  } catch (error) {
    // If it stayed covered, it would look hidden and could not be marked again.
    item.transcript = before;
    return session.say(`That text is not hidden. ${error.message}`, true);
  }
  session.say("Hidden. A curator will be asked to remove it for good.");
}

/** Covers the text in every string but those that give the transcript its shape. */
function covered(value, text) {
  if (typeof value === "string") return value.replaceAll(text, COVER);
  if (Array.isArray(value)) return value.map((each) => covered(each, text));
  if (value === null || typeof value !== "object") return value;
  const entries = Object.entries(value).map(([name, each]) => {
    if (name === "role" || name === "side") return [name, each];
    // Markup may run through the text, so a message that holds it is shown as it was written.
    if (name === "tree") return [name, value.content?.includes(text) ? null : each];
    return [name, covered(each, text)];
  });
  return Object.fromEntries(entries);
}
