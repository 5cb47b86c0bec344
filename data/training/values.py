"""Fictional values for the slots of the sentence patterns, in one language."""

import contextlib
import datetime
import random
import re
import string
import unicodedata
from functools import cache
from importlib.util import find_spec

import emoji
from babel import Locale
from babel.dates import format_date
from babel.numbers import format_currency
from faker import Faker
from spellchecker import SpellChecker
from vocabulary import foreign_names_in_chinese, words_in_the_script_of

Pools = dict[str, list[str]]

_LATIN_LOCALES = """en_US en_GB en_IN en_NG en_KE en_IE en_NZ en_PK en_TH de_DE fr_FR es_ES es_MX
    pt_BR it_IT nl_NL da_DK sv_SE no_NO fi_FI is_IS pl_PL cs_CZ hu_HU hr_HR sl_SI ro_RO tr_TR id_ID
    lt_LT et_EE sw yo_NG ig_NG zu_ZA tw_GH uz_UZ fr_DZ""".split()  # noqa: SIM905
_FAMILY_NAME_FIRST = {"zh": "", "ko": "", "ja": " ", "hu": " "}
_IN_CYRILLIC = dict(
    zip(
        "sch sh ch th ph ck oo ee j a b c d e f g h i k l m n o p q r s t u v w x y z".split(),  # noqa: SIM905
        "ш ш ч т ф к у и дж а б к д е ф г х и к л м н о п к р с т у в в кс и з".split(),  # noqa: SIM905
        strict=True,
    )
)
_ID_SHAPES = ("#########", "??######", "?########", "###-###-###", "#### #### ####", "########?")
_ACCOUNT_SHAPES = ("########", "##########", "#########", "####-####-##", "#### #### #### ####")
_NUMBER_SHAPES = ("#####", "######", "########", "##########", "??-#####", "?#######", "???###")
_NUMBER_SHAPES += ("###-#######-#######", "??#########??", "20##-####", "INV-####", "?##?#?")
_DATE_FORMATS = ("short", "medium", "long", "long", "dd.MM.yyyy", "dd/MM/yyyy", "yyyy-MM-dd")
_CURRENCIES = ("USD", "EUR", "GBP", "JPY", "INR", "BRL", "PLN", "CNY")


@cache
def faker_for(locale: str) -> Faker:
    return Faker(locale, use_weighting=False)


def _has(part: str, locale: str) -> bool:
    """Faker fills in with English where it has nothing for a locale."""
    return find_spec(f"faker.providers.{part}.{locale}") is not None


@cache
def _known_names(*locales: str) -> frozenset[str]:
    providers = (p for locale in locales for p in faker_for(locale).providers)
    lists = (getattr(p, part, ()) for p in providers for part in ("first_names", "last_names"))
    return frozenset(name.lower() for names in lists for name in names)


class Values:
    """Each public method fills the slot of its name. A pool in the language's file adds to it."""

    def __init__(self, language: str, pools: Pools, shared: Pools, draw: random.Random) -> None:
        self._language, self._pools, self._shared, self._draw = language, pools, shared, draw
        self._locale = Locale.parse(language)
        self._is_latin = "LATIN" in unicodedata.name(self._locale.territories["FR"][0])
        self._cities = sorted(
            zone["city"] for zone in self._locale.time_zones.values() if "city" in zone
        )
        self._words = self._ordinary_words()
        names = _known_names(*pools["locales"]).union(
            *(pools.get(slot, ()) for slot in ("first", "last", "foreign", "notable"))
        )
        self._vocabulary = [word for word in words_in_the_script_of(language) if word not in names]

    def _ordinary_words(self) -> list[list[str]]:
        lists = [self._pools["thing"]]
        names = _known_names(*_LATIN_LOCALES)
        if self._language in emoji.LANGUAGES:
            emoji.config.load_language(self._language)
            names = (e.get(self._language, "") for e in emoji.EMOJI_DATA.values() if e["E"] < 2)
            lists.append([name.strip(":").replace("_", " ") for name in names if name])
        if self._language in SpellChecker.languages():
            counts = SpellChecker(language=self._language).word_frequency.dictionary
            frequent = sorted(counts, key=lambda word: (-counts[word], word))[300:60_000]
            # These dictionaries hold names too, which only those in Latin letters can be rid of.
            if self._is_latin:
                lists += [[word for word in frequent if word not in names]] * 2
        locale = self._pools["locales"][0]
        if _has("lorem", locale):
            lists.append(list(faker_for(locale).get_words_list()))
        return lists

    def _maybe(self, chance: float) -> bool:
        return self._draw.random() < chance

    def _local(self) -> Faker:
        return faker_for(self._draw.choice(self._pools["locales"]))

    def _abroad(self) -> Faker:
        return faker_for(self._draw.choice(_LATIN_LOCALES))

    def _source(self, part: str, abroad: float) -> Faker | None:
        """A Faker that has this part for the language, or at times a foreign one."""
        is_abroad = self._is_latin and self._maybe(abroad)
        locales = _LATIN_LOCALES if is_abroad else self._pools["locales"]
        fitting = [locale for locale in locales if _has(part, locale)]
        return faker_for(self._draw.choice(fitting)) if fitting else None

    def _pooled(self, slot: str, chance: float) -> str:
        pool = self._pools.get(slot)
        return self._draw.choice(pool) if pool and self._maybe(chance) else ""

    def _shaped(self, shapes: tuple[str, ...] | list[str]) -> str:
        return self._local().bothify(self._draw.choice(shapes), letters=string.ascii_uppercase)

    def _spliced(self, first: str, second: str) -> str:
        """A word that no list holds, so that the tagger cannot learn the lists by heart."""
        return first[: len(first) // 2 + 1] + second[len(second) // 2 :]

    def _name_part(self, slot: str) -> str:
        if slot == "first" and "given" in self._pools and self._maybe(0.7):
            characters = self._pools["given"][0]
            return "".join(self._draw.choices(characters, k=self._draw.choice((2, 2, 2, 1))))
        if pooled := self._pooled(slot, {"ur": 1, "zh": 0.6}.get(self._language, 0.25)):
            return pooled
        make = getattr(self._source("person", 0.4) or self._local(), f"{slot}_name")
        is_spliced = self._language != "zh" and self._maybe(0.15)
        return self._spliced(make(), make()) if is_spliced else make()

    def first(self) -> str:
        return self._name_part("first")

    def last(self) -> str:
        return self._name_part("last")

    def name(self) -> str:
        if not self._is_latin and self._maybe(0.3):
            joiner = self._pools.get("joiner", [" "])[0]
            parts = [self.foreign() for _ in range(self._draw.choice((2, 2, 2, 3)))]
            return self.latin() if self._maybe(0.15) else joiner.join(parts)
        if pooled := self._pooled("name", 1 if self._language == "ur" else 0.6):
            return pooled
        if self._maybe(0.25) and (whole := self._untitled(self._source("person", 0.3))):
            return whole
        first, last = self.first(), self.last()
        if (gap := _FAMILY_NAME_FIRST.get(self._language)) is not None:
            first = self._local().first_name() if first in self._pools.get("first", ()) else first
            return last + self._draw.choice((gap, gap * self._is_latin)) + first
        if self._is_latin and self._maybe(0.2):
            middle = self._draw.choice((f"{self.first()} ", f"{self.first()[0]}. ", "{last}-"))
            return f"{first} {middle}{last}"
        return f"{first} {last}"

    def _untitled(self, faker: Faker | None) -> str:
        """A whole name as the locale builds it, as with a patronymic or two surnames."""
        name = faker.name() if faker else ""
        providers = faker.providers if faker else ()
        kinds = ("prefixes", "prefixes_male", "prefixes_female", "suffixes")
        titles = (t for p in providers for kind in kinds for t in getattr(p, kind, None) or ())
        return "" if "." in name or any(title and title in name for title in titles) else name

    def latin(self) -> str:
        faker = self._abroad()
        return f"{faker.first_name()} {faker.last_name()}"

    def foreign(self) -> str:
        """One part of a foreign name, as this language's script writes it."""
        if not self._is_latin and self._maybe(0.12):
            return self._abroad().last_name()
        if self._language == "zh" and self._maybe(0.5):
            return self._draw.choice(foreign_names_in_chinese())
        if "syllables" in self._pools and self._maybe(0.65):
            syllables = self._pools["syllables"][0].split()
            return "".join(self._draw.choices(syllables, k=self._draw.choice((2, 3, 3, 4))))
        if self._language in ("ru", "uk", "bg", "mk"):
            latin = self._draw.choice(self.latin().lower().split())
            letters = re.findall("|".join(_IN_CYRILLIC), latin)
            return "".join(map(_IN_CYRILLIC.get, letters)).title() or self.last()
        return self._pooled("foreign", 1) or self.last()

    def who(self) -> str:
        """Somebody in the news, where a surname often stands alone and many are well known."""
        notable = self._shared["notable"] if self._is_latin else self._pools.get("notable")
        if notable and self._maybe(0.25):
            return self._draw.choice(notable)
        if self._maybe(0.12):
            return self.latin()
        return self.name() if self._maybe(0.45) else self.foreign()

    def whom(self) -> str:
        """A name with the ending of some case. It need not be the right one."""
        words = self._draw.choice((self.name, self.who, self.first, self.last))().split()
        endings = self._pools["endings"]
        if self._language in ("fi", "hu"):
            return " ".join(words) + self._draw.choice(endings)
        return " ".join(word.rstrip("aаяйo") + self._draw.choice(endings) for word in words)

    def initials(self) -> str:
        letters = [f"{self.first()[0]}." for _ in range(self._draw.randint(1, 2))]
        return " ".join([*letters, self.last()][:: self._draw.choice((1, 1, -1))])

    def street(self) -> str:
        faker = self._source("address", 0.2)
        if not faker or self._language == "ca" or ("street" in self._pools and self._maybe(0.4)):
            pool = self._pools.get("street")
            return self._shaped(pool) if pool else faker_for("en_US").street_address()
        return self.address() if self._language == "ja" else faker.street_address()

    def address(self) -> str:
        faker = self._source("address", 0.2)
        if faker and self._language != "ca" and (self._language == "ja" or self._maybe(0.8)):
            return faker.address().replace("\n", self._draw.choice((", ", ", ", " ", "\n")))
        tail = self._draw.choice(("{city}", "{zip} {city}", "{city} {zip}", "{city}, {country}"))
        return f"{self.street()}, {tail}"

    def zip(self) -> str:
        return (self._source("address", 0) or faker_for("en_US")).postcode()

    def city(self) -> str:
        if self._cities and self._maybe(0.25):
            return self._draw.choice(self._cities)
        if self._is_latin and self._maybe(0.3):
            return self._draw.choice(self._local().location_on_land()[2].split(" (")[:1])
        faker = self._source("address", 0.2)
        return self._pooled("city", 0.6 if faker else 1) or (faker or self._abroad()).city()

    def country(self) -> str:
        return self._draw.choice(sorted(self._locale.territories.values()))

    def language(self) -> str:
        return self._locale.languages[self._draw.choice(_LATIN_LOCALES)[:2]]

    def thing(self) -> str:
        return self._draw.choice(self._draw.choice(self._words))

    def word(self) -> str:
        is_thing = self._language == "en" or self._maybe(0.3)
        return self.thing() if is_thing else self._draw.choice(self._vocabulary)

    def _made_up_brand(self) -> str:
        words = [faker_for("en_US").word() for _ in range(2)]
        ending = self._draw.choice(("ify", "ly", "ix", "ora", "Hub", " Pro", " Max", "tron", "io"))
        forms = (words[0].title() + ending, "".join(map(str.title, words)), " ".join(words).title())
        return self._draw.choice(forms)

    def product(self) -> str:
        is_made_up = self._maybe(0.2)
        return self._made_up_brand() if is_made_up else self._draw.choice(self._shared["product"])

    def company(self) -> str:
        if self._maybe(0.15):
            return self._made_up_brand()
        return self._pooled("company", 0.7) or self._draw.choice(self._shared["company"])

    def venue(self) -> str:
        return self._draw.choice(self._shared["venue"])

    def road(self) -> str:
        """A street or a restaurant that goes by a surname alone."""
        return faker_for("en_US").last_name()

    def job(self) -> str:
        faker = self._source("job", 0)
        return faker.job() if faker else self.thing()

    def _day(self, earliest: int, latest: int) -> str:
        start = datetime.date(self._draw.randint(earliest, latest), 1, 1)
        day = start + datetime.timedelta(self._draw.randrange(365))
        return format_date(day, self._draw.choice(_DATE_FORMATS), self._locale)

    def born(self) -> str:
        return self._day(1935, 2020)

    def date(self) -> str:
        return self._day(1900 if self._maybe(0.25) else 2015, 2030)

    def year(self) -> str:
        return str(self._draw.randint(1500 if self._maybe(0.3) else 1950, 2030))

    def time(self) -> str:
        return f"{self._draw.randint(1, 23)}:{self._draw.choice(('00', '15', '30', '45'))}"

    def n(self) -> str:
        return str(self._draw.randint(2, self._draw.choice((9, 30, 99))))

    def amount(self) -> str:
        return str(self._draw.randint(10, 999) * self._draw.choice((1, 5, 10, 100)))

    def price(self) -> str:
        amount = int(self.amount()) / self._draw.choice((1, 100))
        price = format_currency(amount, self._draw.choice(_CURRENCIES), locale=self._locale)
        return re.sub(r"[.,]00\b", "", price)

    def number(self) -> str:
        return self._draw.choice(("", "", "", "#")) + self._shaped(_NUMBER_SHAPES)

    def plate(self) -> str:
        return self._shaped(("### ???", "???-####", "??## ???", "#???###", "### ??#"))

    def id(self) -> str:
        if self._maybe(0.6) and (faker := self._source("ssn", 0.2)):
            with contextlib.suppress(AttributeError):
                return str(faker.ssn())
        return self._shaped((*_ID_SHAPES, "#" * self._draw.randint(7, 13)))

    def account(self) -> str:
        return faker_for("de_DE").iban() if self._maybe(0.15) else self._shaped(_ACCOUNT_SHAPES)

    def phone(self) -> str:
        return (self._source("phone_number", 0.1) or self._abroad()).phone_number()

    def pin(self) -> str:
        return self._shaped(("####", "####", "######", "###", "#####"))

    def password(self) -> str:
        faker = self._abroad()
        if self._maybe(0.5):
            return faker.password(self._draw.randint(8, 16), special_chars=self._maybe(0.6))
        word = self._draw.choice((faker.word(), faker.word().title(), faker.first_name()))
        return word + self._shaped(("##", "###!", "20##", "_##", "@###", "19##!", "-?#?#"))

    def user(self) -> str:
        faker = self._abroad()
        return faker.user_name() if self._maybe(0.7) else faker.word() + self._shaped(("_##", "##"))

    def email(self) -> str:
        return self._abroad().email(safe=self._maybe(0.5))
