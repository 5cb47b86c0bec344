"""Working the review card as a person at a keyboard does."""

from playwright.sync_api import expect

from curation.model.counted_labels import current_labels
from curation.store.queues.records import get_queue
from curation.store.review.labels import label_history


class Card:
    def __init__(self, page):
        self.page = page
        self.conversation = page.get_by_test_id("conversation")
        self.conversation.wait_for()

    @property
    def item(self):
        return self.conversation.get_attribute("data-item-id")

    def press(self, keys, delay=0):
        """Keys apart by spaces."""
        for key in keys.split():
            self.page.keyboard.press(key, delay=delay)

    def shows(self, item):
        expect(self.conversation).to_have_attribute("data-item-id", item)

    def says(self, text):
        expect(self.page.locator(".gs-card").get_by_text(text)).to_be_visible()

    def is_saved(self):
        expect(self.page.get_by_test_id("save-state")).to_have_text("All saved")

    def is_finished(self):
        expect(self.page.get_by_test_id("finished")).to_be_visible()
        expect(self.conversation).to_have_count(0)
        self.is_saved()

    def checked(self):
        return self.page.locator(".gs-card :checked").evaluate_all("all => all.map(e => e.value)")

    def browser_storage(self):
        return self.page.evaluate("JSON.stringify(localStorage)")


def history(context, queue):
    with context.database.reading() as tx:
        return label_history(tx, get_queue(tx, queue))


def counted(context, queue):
    """The label that counts for each item, where each has one reviewer."""
    labels = current_labels(history(context, queue))
    return {label.conversation_id: label for label in labels if label.status == "answered"}
