"""Text in other languages than English. The sentences are model-written and fictional.

None of them is in the tagger's training text.
"""

import json
from pathlib import Path

import pytest

from curation.errors import BadInput, RedactionFailed
from curation.model.conversation import Rejection
from curation.model.redaction_settings import RedactionSettings
from curation.redaction.ner.languages import READABLE
from curation.redaction.redactor import Redactor
from tests.redaction.chats import chat, said
from tests.redaction.test_recognisers import MARK


def lines_of(name):
    lines = Path(__file__).with_name(name).read_text("utf-8").splitlines()
    return [line.partition(" ")[2] for line in lines]


LINES, PROSE = lines_of("other_languages.txt"), lines_of("other_prose.txt")
SWAHILI = "Habari, jina langu ni Baraka na mzigo wangu haujafika tangu wiki iliyopita."


def letters(text):
    return {place for place, character in enumerate(text) if character.isalnum()}


@pytest.mark.parametrize(
    ("lines", "recase", "most_readable", "most_destroyed"),
    [(LINES, str, 0.05, 0.02), (LINES, str.lower, 0.05, 0.02), (PROSE, str, 0.1, 0.03)],
    ids=["chat", "lower-case chat", "prose"],
)
def test_few_values_stay_readable_and_little_else_is_lost(
    redactor, lines, recase, most_readable, most_destroyed
):
    readable, values, destroyed, others = 0, 0, 0, 0
    for line in lines:
        text, spans = "", []
        for place, part in enumerate(MARK.split(line)):
            if place % 3 == 2:
                spans.append({len(text) + at for at in letters(recase(part))})
            text += recase(part) if place % 3 != 1 else ""
        removed = {at for _, start, end in redactor.scan(text) for at in range(start, end)}
        readable += sum(len(span - removed) > len(span) / 3 for span in spans)
        values += len(spans)
        plain = letters(text).difference(*spans)
        destroyed += len(plain & removed)
        others += len(plain)
    assert readable / values <= most_readable
    assert destroyed / others <= most_destroyed


def test_no_readable_language_is_held_back_and_a_second_redaction_changes_nothing(redactor):
    once = [said(redactor.redact(chat(MARK.sub(r"\2", line)))) for line in LINES + PROSE]
    assert [said(redactor.redact(chat(*texts))) for texts in once] == once


@pytest.mark.parametrize(
    "text",
    [
        "das paket liegt im flur neben der treppe",
        "Ich bin im Urlaub und miss gerade die Küche aus.",
        "la contraseña es incorrecta otra vez",
        "ik wil het bedrag van de factuur terug",
        "jag vill ha mina pengar tillbaka",
    ],
)
def test_english_rules_leave_other_languages_alone(redactor, text):
    assert redactor.redact_texts([text]) == [text]


def test_each_sentence_of_a_mixed_text_is_read_in_its_own_language(redactor):
    text = "Please tell Mark that she wrote this.\n我叫林秀英，包裹一直没有收到。"
    expected = "Please tell <PERSON_1> that she wrote this.\n我叫<PERSON_2>，包裹一直没有收到。"
    assert redactor.redact_texts([text]) == [expected]


@pytest.mark.parametrize("name", ["Przemek Kucharski", "Tendai Moyo", "Олег Кожемяко", "박경리"])
def test_a_name_is_found_on_a_line_of_its_own(redactor, name):
    assert redactor.redact_texts([f"{name}\n"]) == ["<PERSON_1>\n"]


def test_a_word_that_is_a_name_elsewhere_stays_in_english(redactor):
    texts = ["I track the loan on credit karma.", "that is just bad karma", '{"to": "MIA"}']
    assert redactor.redact_texts(texts) == texts


def test_a_long_text_without_spaces_is_read_to_its_end(redactor):
    filler = "这款产品的电池可以连续使用很长时间，"
    for repeats in (9, 10, 11, 12, 13, 60):
        (redacted,) = redactor.redact_texts([f"{filler * repeats}我叫林秀英，{filler * 3}"])
        assert redacted == f"{filler * repeats}我叫<PERSON_1>，{filler * 3}"


@pytest.mark.parametrize(
    ("question", "reply", "expected"),
    [
        ("Nennen Sie mir bitte Ihre PIN.", "4471", "<SECRET_1>"),
        ("¿Cuál es su fecha de nacimiento?", "12/03/1984", "<DOB_1>"),
        ("¿Qué día quiere que se lo entreguemos?", "12/03/2027", "12/03/2027"),
    ],
)
def test_a_bare_reply_is_read_with_its_question(redactor, question, reply, expected):
    assert said(redactor.redact(chat("Hola", question, reply)))[2] == expected


def test_a_value_is_read_with_its_key(redactor):
    (redacted,) = redactor.redact_texts(['{"出生日期": "1984-03-12", "数量": "12"}'])
    assert json.loads(redacted) == {"出生日期": "<DOB_1>", "数量": "12"}


def test_a_name_is_not_found_again_in_a_word_with_other_vowels(redactor):
    redacted = said(redactor.redact(chat("मेरा नाम मोहन है।", "यह कपड़ा बहुत महीन है।")))
    assert redacted == ["मेरा नाम <PERSON_1> है।", "यह कपड़ा बहुत महीन है।"]


@pytest.mark.parametrize(
    ("code", "turns"),
    [
        ("sw", ["Hello, I need some help with a delivery.", "Of course.", SWAHILI]),
        ("sw", ["habari za asubuhi", "karibu sana rafiki", "nataka pesa zangu"]),
        ("ta", ["என் பெயர் கவிதா, பார்சல் வரவில்லை"]),
        ("am", ["ስሜ አበበ ነው፣ እቃዬ እስካሁን አልደረሰም።"]),
        ("und", ["ᎣᏏᏲ ᏓᏆᏙᎥ ᏣᏂ ᎠᏆᏚᎵ ᎠᏕᎳ"]),
        ("ta", ["这是客户写给我们的原话，请翻译一下 என் பெயர் கவிதா பார்சல் வரவில்லை"]),
        ("tl", ["Magandang umaga po, hindi pa dumarating ang aking padala mula noong Lunes."]),
    ],
)
def test_a_language_that_the_model_cannot_read_is_held_back_alone(redactor, code, turns):
    kept, held = redactor.redact_many([chat("Where is my parcel?"), chat(*turns)])
    assert said(kept) == ["Where is my parcel?"]
    assert isinstance(held, Rejection)
    assert f'allow_languages = ["{code}"]' in held.cause
    assert turns[-1][:10] not in held.cause


@pytest.mark.parametrize(
    "text",
    [
        "Also in Русский Russian אידיש Yiddish বাংলা Bengali اردو Urdu Español 中文",
        "hahahaha hehehe hihihi lalalala nanananana",
        "pls cancl ordr asap thx nd snd refnd 2 acct",
        "Lorem ipsum dolor sit amet, consectetur adipiscing elit, sed do eiusmod tempor",
        "amoxicillin clavulanate, levothyroxine, atorvastatin, hydrochlorothiazide",
        "SELECT usr_id, txn_amt FROM txns WHERE amt IS NOT NULL",
        "kubectl nginx systemctl journalctl iptables sudo chmod",
        '{"sku": "xkqz-wvut", "blob": "aGVsbG8gd29ybGQgYW5kIG1vcmU="}',
        "(╯°□°)╯︵ ┻━┻ ಠ_ಠ ლ(ಠ益ಠლ) ಠ‿ಠ",
        "slm abi kargom nerde ya cok gec kaldi",
    ],
)
def test_slang_code_and_lists_are_not_held_back(redactor, text):
    assert not isinstance(redactor.redact_many([chat(text)])[0], Rejection)


def test_an_allowed_language_is_let_through_and_no_other():
    redactor = Redactor(RedactionSettings(allow_languages=("sw", "und")))
    (redacted,) = said(redactor.redact(chat(f"{SWAHILI} baraka@example.org")))
    assert redacted.endswith("<EMAIL_1>")
    assert said(redactor.redact(chat("ᎣᏏᏲ ᏓᏆᏙᎥ ᏣᏂ ᎠᏆᏚᎵ ᎠᏕᎳ")))
    with pytest.raises(RedactionFailed, match="'ta'"):
        redactor.redact(chat(SWAHILI, "என் பெயர் கவிதா, பார்சல் வரவில்லை"))


def test_an_unknown_language_code_is_an_error():
    with pytest.raises(BadInput, match="'Swahili', which is not the code"):
        Redactor(RedactionSettings(allow_languages=("Swahili",)))


def test_each_readable_language_is_in_the_training_text_and_the_manual():
    root = Path(__file__).parents[2]
    trained = {file.stem[:2] for file in (root / "data/training/sentences").glob("??[.-]*")}
    # These are trained on translated messages, beside the patterns of a close relative.
    assert READABLE - trained == {"bs", "gl", "ms", "nn", "sr"}
    manual = (root / "docs/redaction.md").read_text("utf-8")
    assert [code for code in READABLE if f"`{code}`" not in manual] == []


@pytest.mark.parametrize(
    ("keys", "value", "kind"),
    [
        (
            "kennwort wachtwoord hasło şifre пароль 新密码 パスワード 비밀번호 كلمة_المرور",
            "sun",
            "SECRET",
        ),
        ("date_naissance dataNascimento geboortedatum doğum_tarihi 생년월일", "1991-06-04", "DOB"),
        ("kundennummer numéro_client klantnummer номер_паспорта 会員番号", "48213377", "ID"),
        ("achternaam nazwisko фамилия", "Volk", "PERSON"),
        ("latitude", "48,85837", "GPS"),
        ("msisdn", "819012345678", "PHONE"),
    ],
)
def test_a_key_announces_its_value_in_other_languages(redactor, keys, value, kind):
    for key in keys.split():
        assert redactor.redact(chat("hi", metadata={key: value})).metadata == {key: f"<{kind}_1>"}


@pytest.mark.parametrize("address", ["東京都新宿区西新宿2-8-1", "杭州市西湖区文三路88号"])
def test_an_address_in_another_script_is_found_in_an_english_sentence(redactor, address):
    texts = [f"Please ship it to {address} by Friday.", "I flew to 東京 with 2 of my friends."]
    assert redactor.redact_texts(texts) == ["Please ship it to <ADDRESS_1> by Friday.", texts[1]]


@pytest.mark.parametrize(
    "text",
    [
        "der fehlercode ist E4012",
        "o código de erro é E4012 quando abro o aplicativo",
        "le code erreur est E4012",
        "kod błędu to E4012",
        "错误代码是E4012",
        "エラーコードはE4012です",
        "mein gutscheincode SOMMER25 geht nicht",
    ],
)
def test_the_code_of_an_error_or_a_coupon_stays(redactor, text):
    assert redactor.redact_texts([text]) == [text]


def test_a_korean_word_is_found_again_before_its_particle():
    redactor = Redactor(RedactionSettings(always_remove=("유자차",)))
    redacted = said(
        redactor.redact(chat("저는 이수현이고 유자차를 샀어요", "이수현님, 죄송합니다"))
    )
    assert redacted == ["저는 <PERSON_1>이고 <REMOVED_1>를 샀어요", "<PERSON_1>님, 죄송합니다"]
