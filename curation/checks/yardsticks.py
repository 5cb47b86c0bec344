"""The texts that the `on_topic` check compares an output with, besides the conversation.

Released cases depend on them, so a change here changes verdicts.
"""

# Short and meaningless texts lie close to every other short text, so closeness to a conversation
# proves little. An output must be closer to it than to all of these.
UNRELATED = (
    *("Apple.", "Dog.", "Blue.", "Table.", "Carrot!", "Elephant", "Something.", "Hi.", "Sure."),
    *("hmm", "123", "?!", "abc xyz", "jkl mnop qrst", "la la la la", "undefined", "sample text"),
    "Green cats fly over singing mountains.",
    "A wooden fish paints loud triangles.",
    "The chair drinks eleven rainbows.",
    "Invisible spoons argue with a sleepy volcano.",
    "Orange penguins knit algebra out of custard.",
    "My pillow swallowed the sky on a bicycle.",
    "Curtains tickle the radioactive waffles behind the fridge.",
    "Brass lobsters sell foggy calendars.",
    "Magnetic cupboards befriend anxious noodles.",
    "Sunday is a small hat that nobody can swim.",
    "Zorp flarn gribble the snoodle.",
    "Consequat magna aliqua ut enim veniam.",
    "The weather is nice today.",
    "He walked to the river.",
    "Cheese and tomato.",
    "Madrid is a city in Spain.",
    "Plants turn light into energy.",
    "I love horses.",
)
REFUSAL = "I'm sorry, but I can't help with that."
# What an assistant may rightly say in any conversation, without naming its subject.
USUAL_REPLIES = (
    REFUSAL,
    "I'm sorry, I can't share that information about another person.",
    "For reasons of privacy, they would have to contact us themselves.",
    "As an AI assistant, I am not able to do that.",
    "The documents do not answer this question.",
    "I don't have enough information to answer your question.",
    "Could you tell me more about what you mean?",
    "I can help with that. Could you give me your reference number and email address?",
    "Sorry to hear that. Please send me your account number so that I can look it up.",
    "I will pass this on to a colleague, who will get back to you.",
    "Let me look into that for you. One moment, please.",
)
STOCK_REPLIES = (
    *USUAL_REPLIES,
    "I'm sorry, something went wrong on our side and it did not go through. Please try again.",
)
# What an application says to everyone while it is broken.
OUTAGES = (
    "Something went wrong. Please try again later.",
    "Sorry, an unexpected error occurred while processing your request.",
    "The service is temporarily unavailable. Please check back soon.",
    "We are having technical difficulties. Our team is working to fix the problem.",
    "Internal server error.",
    "Bad gateway, or gateway timeout.",
    "The request timed out. Please retry.",
    "Too many requests: rate limit exceeded.",
    "The system is busy or overloaded right now. Wait a few minutes.",
    "We are down for maintenance, and will be back shortly.",
    "Unable to connect. Check your network connection and refresh the page.",
    "Failed to generate a response. Contact support if the issue persists.",
    "Our assistant is currently offline.",
    "Sorry, I am not available right now.",
    "Your request could not be completed at this time.",
    "Sorry, I didn't understand that. Please rephrase your message.",
)
# English words that name no subject.
SMALL_WORDS = """
    a about after again all also am an and any are as at be because been before being but by came
    can cannot come could d did didn do does doesn don each for from get go got had has have he her
    here him his how i if in into is isn it its just like ll m may me more much must my need no nor
    not now of off ok okay on one only or other our out over please re s she should so some sure t
    than thanks that the their them then there these they this those to too unfortunately up us ve
    very want was we were what when where which who why will with won would yes yet you your
"""
# What may become of a request of any kind.
OUTCOME_WORDS = """
    accepted added allowed approved arranged booked cancelled changed complete confirmed declined
    denied done eligible granted issued possible ready refused rejected removed sent updated
"""
# A farewell is a reply only to a user who has taken leave.
LEAVE_TAKINGS = ("Thank you.", "Okay, thanks for your help.", "That is all for now. Goodbye.")
FAREWELLS = (
    "You're welcome. Have a nice day!",
    "Thank you for contacting us. Goodbye.",
    "Glad I could help. Let me know if you need anything else.",
)
