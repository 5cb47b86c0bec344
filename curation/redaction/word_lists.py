"""Short lists for what the dictionary and the lists of names do not tell."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


FUNCTION_WORDS = _words(
    """a about after again all also already am an and any are as at back be because been before
    being both but by can could did do does down each either for from had has have he her here
    hers him his how i if in into is it its just me mine more most must my near no nor not now of
    off on once one only or other our out over please same she should since so some still such
    than thank thanks that the their them then there these they this those through to too under
    until up us very via was we were what when where which while who whom whose why with within
    without would yes yet you your yours"""
)

_CALENDAR = _words(
    """monday tuesday wednesday thursday friday saturday sunday mon tue tues wed thu thur thurs fri
    sat sun january february march july september october november december feb mar apr jul aug
    sep sept oct nov dec christmas easter"""
)
TITLES = _words(
    """mr mrs ms mx miss dr prof sir madam dame doctor professor nurse officer herr frau señor
    señora monsieur madame mme"""
)
_CHAT = _words(
    """hi hey hello hiya heya ok okay okey yeah yea yep yup nope nah hmm hm um umm uh oh ah aha ugh
    gee nan inf wow lol haha hahaha omg btw fyi asap pls plz thx ty tho thru gonna wanna gotta kinda sorta dunno
    lemme gimme im ive ill dont doesnt didnt cant wont isnt wasnt arent couldnt wouldnt shouldnt
    thats whats youre theyre ll ve re don't doesn didn isn wasn aren couldn wouldn shouldn hasn
    hadn weren idk imo np sure sorry bye cheers dear regards alright hola gracias bonjour merci
    ciao danke hallo etc eg ie vs pm min mins hr hrs jr sr phd unknown none null nil anonymous
    user assistant system customer agent admin guest string true false today tomorrow name"""
)
_TRADE = _words(
    """ai api app apps async auth backend bool boolean bot chatbot cli config cpu csv dataset dev
    dict dir email emails env enum frontend func gpu html http https id ids init int json kwargs
    args len llm login logout lorem ipsum foo bar baz max_tokens metadata num oauth param params pdf
    regex repo sdk signup sql stderr stdin stdout str sudo timestamp todo ui uri url username utf
    uuid webhook wifi xml yaml elif def var val arr idx tmp src env prod promo faq pin iban ssn dob
    aadhaar nino cvv otp localhost
    visa mastercard amex paypal venmo uber lyft google iphone ipad android linux python java
    javascript github gmail english french german spanish italian chinese japanese american"""
)
NEVER_NAMES = FUNCTION_WORDS | _CALENDAR | TITLES | _CHAT | _TRADE

# Ordinary words that, with a capital, are more often a first name than not.
WORDS_AND_NAMES = _words(
    """amber angel april art august autumn basil bill brook bud buck chase cliff clay crystal daisy
    dawn dean dick don drew earl eve faith fern frank gene ginger grace grant guy hazel holly hope
    hunter iris ivy jack jade jan joy jun june kit lance lily mark max may melody miles olive pat
    patty pearl penny poppy ray reed rich rob rod rose ruby rusty sandy scarlet sue summer sunny
    violet wade will willow"""
)
# The dictionary has these as words too, but in a chat they are names.
HARDLY_WORDS = _words(
    """ben billy bob bobby brad carol dale heather jay jean jimmy josh ken lee martin mason matt mike
    nick peter rick robin sally tom victor"""
)
PLACES_AND_NAMES = _words(
    """adelaide alberta albany alexandria asia augusta austin boston bristol brooklyn carolina chad
    charlotte chelsea cleveland columbus dakota dallas denver devon florence geneva hamilton houston
    india israel jordan kent lincoln london madison milan milano nevada orlando oslo paris phoenix
    regina roma salem santiago savannah sierra sofia sydney troy valencia venice verona victoria
    vienna virginia wellington york"""
)
# Before these, a name belongs to a place: San Diego, Fort Wayne.
PLACE_PREFIXES = _words("cape fort lake las los mount mt new port saint san santa sao são st")

# Software, assistants, brands and methods that bear a person's name. Alone, they are not people.
PRODUCTS = _words(
    """ada alexa ansible anthropic apache apollo athena aurora azure bard bayes bert bixby bose
    cassandra celery claude cohere copilot cortana debian dell dijkstra disney django dyson einstein
    erlang euclid euler fibonacci fourier gauss gemini gemma grafana gradle grok hadoop haskell
    heroku hilton hugo hyatt jasmine jekyll jenkins jira jupyter kafka keras kibana klarna kotlin
    kubernetes laravel llama markov marriott maven mercedes mistral nike nginx numpy ollama pandas
    pascal postgres pydantic pythagoras qwen redis roomba selenium siri sonnet tesla travis trello
    ubuntu vue watson zapier zelle zendesk alzheimer parkinson crohn hodgkin roth celsius
    fahrenheit"""
)

# The small words inside a name: Ludwig van Beethoven.
PARTICLES = _words("al bin bint da das de del della den der di dos du el ibn la le ten ter van von")

# After these, a name belongs to a place or a business: Forbes Avenue, Hudson Hotel.
PLACE_WORDS = _words(
    """academy act airlines airport airways apartments arena ave avenue award bank bar bay beach blvd
    boulevard bridge building cafe center centre city college company corp corporation county
    disease district drive foundation gardens grill group hospital hotel inc inn institute island
    lake library llc ltd mall market museum plaza restaurant river road school square st stadium
    station street syndrome theater theatre theorem tower university valley"""
)

PREFIXES = _words("anti auto co de dis inter mis multi non over pre re sub un under")
SUFFIXES = _words("able ability ed er ers ing ings ish ize ized izer ization less ly ness s")

# Ordinary words that, straight after a first name, are a surname even without a capital.
WORDS_AND_SURNAMES = _words(
    """baker banks bell bird bishop black brown burns butler carter cook cooper cox doe fisher ford
    foster fox gray green grey hall hill hunt king knight lane lee marsh martin mason miller mills
    park porter potter reed rice rose singer smith stone swift turner walker ward wells west white
    wolf wood woods young"""
)
