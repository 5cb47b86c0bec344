"""Short word lists that fill the gaps in the dictionary and the lists of names."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


FUNCTION_WORDS = _words(
    """a about after again all already also am an and any are as at back be because been before
    being both but by can could did do does down each either for from had has have he her here hers
    him his how i if in into is it its just me mine more most must my near no nor not now of off on
    once one only or other our out over please same she should since so some still such than thank
    thanks that the their them then there these they this those through to too under until up us
    very via was we were what when where which while who whom whose why with within without would
    yes yet you your yours"""
)

_CALENDAR = _words(
    """apr aug christmas dec december easter feb february fri friday january jul july mar march mon
    monday nov november oct october sat saturday sep sept september sun sunday thu thur thurs
    thursday tue tues tuesday wed wednesday"""
)
TITLES = _words(
    """dame doctor dr frau herr madam madame miss mme monsieur mr mrs ms mx nurse officer prof
    professor señor señora sir"""
)
_CHAT = _words(
    """admin agent ah aha alright anonymous aren arent asap assistant bonjour btw bye cancel cant
    cheers ciao couldn couldnt curt customer danke dear didn didnt doesn doesnt dont dunno eg etc
    false fyi gee gimme gonna gotta gracias guest hadn haha hahaha hallo hasn hello hey heya hi hiya
    hm hmm hola hr hrs idk ie ill im imo inf isn isnt ive jr kinda lemme ll lol merci mins nah name
    nan nil none nope np null oh ok okay okey omg phd pls plz pm pt re regards shouldn shouldnt
    sorry sorta sr string sure system thats theyre tho thru thx today tomorrow true ty ugh uh um umm
    unknown user ve vs wanna wasn wasnt weren whats wont wouldn wouldnt wow yea yeah yep youre
    yup"""
)
_TRADE = _words(
    """aadhaar ai american amex android api app apps args arr async auth backend bar baz bool
    boolean bot chatbot chinese cli config cpu csv cvv dataset def dev dict dir dob elif email
    emails english enum env faq foo french frontend func german github gmail google gpu html http
    https iban id ids idx init int ipad iphone ipsum italian japanese java javascript json kwargs
    len linux llm localhost login logout lorem lyft mastercard metadata msisdn nino num oauth otp
    param params paypal pdf pin prod promo python regex repo sdk signup spanish sql src ssn stderr
    stdin stdout str sudo timestamp tmp todo uber ui uri url username utf uuid val var venmo visa
    webhook wifi xml yaml"""
)
NEVER_NAMES = FUNCTION_WORDS | _CALENDAR | TITLES | _CHAT | _TRADE

# Ordinary words that, with a capital, are more often a first name than not.
WORDS_AND_NAMES = _words(
    """amber angel april art august autumn basil bill brook buck bud chase clay cliff crystal daisy
    dawn dean dick don drew earl eve faith fern frank gene ginger grace grant guy hazel holly hope
    hunter iris ivy jack jade jan joy jun june kit lance lily mark max may melody miles olive pat
    patty pearl penny poppy ray reed rich rob rod rose ruby rusty sandy scarlet sue summer sunny
    violet wade will willow"""
)
# The dictionary has these as words too, but in a chat they are names.
HARDLY_WORDS = _words(
    """ben billy bob bobby brad carol dale heather jay jean jimmy josh ken lee martin mason matt
    mike nick peter rick robin sally tom victor"""
)
PLACES_AND_NAMES = _words(
    """adelaide albany alberta alexandria asia augusta austin boston bristol brooklyn carolina chad
    charlotte chelsea cleveland columbus dakota dallas denver devon eugene florence geneva hamilton
    houston india israel jordan kent lincoln london madison milan milano nevada orlando oslo paris
    phoenix regina roma salem salvador santiago savannah sierra sofia sydney troy valencia venice
    verona victoria vienna virginia wellington york"""
)
# Before these, a name belongs to a place: San Diego, Fort Wayne.
PLACE_PREFIXES = _words("cape fort lake las los mount mt new port saint san santa sao são st")

# Software, assistants, brands and methods that bear a person's name. Alone, they are not people.
PRODUCTS = _words(
    """ada alexa alzheimer ansible anthropic apache apollo athena aurora azure bard bayes bert bixby
    bose cassandra celery celsius claude cohere copilot cortana crohn debian dell dijkstra disney
    django dyson einstein erlang euclid euler fahrenheit fibonacci fourier gauss gemini gemma gradle
    grafana grok hadoop haskell heroku hilton hodgkin hugo hyatt jasmine jekyll jenkins jira jupyter
    kafka keras kibana klarna kotlin kubernetes laravel llama markov marriott maven mercedes miro
    mistral nano nginx nike numpy ollama pandas parkinson pascal postgres pydantic pythagoras qwen
    redis roomba roth selenium siri sonnet tesla travis trello twilio ubuntu vue watson zapier zelle
    zendesk"""
)

# The small words inside a name: Ludwig van Beethoven.
PARTICLES = _words("al bin bint da das de del della den der di dos du el ibn la le ten ter van von")

# After these, a name belongs to a place or a business: Forbes Avenue, Hudson Hotel.
PLACE_WORDS = _words(
    """academy act airlines airport airways apartments arena ave avenue award bank bar bay beach
    blvd boulevard bridge building cafe center centre city college company corp corporation county
    disease district drive foundation gardens grill group hospital hotel inc inn institute island
    lake library llc ltd mall market museum plaza restaurant river road school square st stadium
    station street syndrome theater theatre theorem tower university valley"""
)

# Before these, a name belongs to an illness or a method: Addison's disease, Levenshtein distance.
NAMED_AFTER_PEOPLE = _words(
    """algorithm coefficient correlation disease distance distribution divergence equation lymphoma
    palsy sarcoma syndrome theorem thyroiditis"""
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

TIMES_AND_NAMES = _words("april august autumn jan jun june may summer")
# "A 10 minute drive" is no address.
MEASURES = _words(
    """block blocks day days different hour hours km lane mile miles min mins minute minutes month
    people pm star way week weeks year years"""
)
