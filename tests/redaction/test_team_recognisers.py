import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from curation.errors import BadInput
from curation.model.redaction_settings import RecognizerFile, RedactionSettings
from curation.redaction.custom import team_recognisers
from curation.redaction.redactor import Redactor
from curation.redaction.workers import parallel
from curation.workspace.core import read_settings
from curation.workspace.redaction import save_redaction_settings, try_redaction
from tests.privacy.quoting import tables_holding
from tests.redaction.chats import chat, said
from tests.sampling import chat_logs

YAML = r"""
supported_languages: [en]
recognizers:
  - name: Lockers
    supported_language: de
    supported_entity: LOCKER
    context: [schrank]
    patterns: [{name: weak, regex: 'lk/\d+', score: 0}]
  - name: Projects
    supported_languages: [{language: es}, {language: it}]
    supported_entity: PROJECT
    deny_list: [heron]
  - {name: UrlRecognizer, type: predefined}
  - {name: Unused, enabled: false, supported_entity: UNUSED, deny_list: [and]}
"""
CODE = """
import logging, time
from presidio_analyzer import EntityRecognizer, Pattern, PatternRecognizer, RecognizerResult

class Badges(EntityRecognizer):
    def __init__(self):
        super().__init__(["BADGE"], supported_language="fr")

    def analyze(self, text, entities, nlp_artifacts):
        if "raise" in text:
            raise KeyError(text)
        if "sleep" in text:
            try:
                time.sleep(5)
            except Exception:
                pass
        if "tokens" in text and nlp_artifacts:
            nlp_artifacts.tokens
        if "warn" in text:
            logging.getLogger("presidio-analyzer").warning("Skipping %s", text)
        if "outside" in text:
            return [RecognizerResult("BADGE", 2, 900, 1)]
        start = text.find("gold")
        return [RecognizerResult("BADGE", start, start + 4, 0.0)] if start >= 0 else []

class Idle(EntityRecognizer):
    def __init__(self):
        super().__init__(["IDLE"])

slow = PatternRecognizer("SLOW", patterns=[Pattern("slow", "(a|aa)+$", 1)])
"""
TEXT = "LK/7 and Heron and gold and https://example.org"
REDACTED = "<LOCKER_1> and <PROJECT_1> and <BADGE_1> and <URL_1>"


def settings_in(folder, *entries, yaml=YAML):
    (folder / "own.yaml").write_text(yaml)
    (folder / "own.py").write_text(CODE)
    named = json.dumps(entries or ["own.yaml", "own.py:Badges"])
    (folder / "goldsift.toml").write_text(f"[redaction]\nrecognizers = {named}\n")
    return read_settings(folder).redaction


def test_every_result_counts_whatever_its_language_and_score(tmp_path):
    assert Redactor(settings_in(tmp_path)).redact_texts([TEXT]) == [REDACTED]


def test_workers_need_not_have_the_files(tmp_path, monkeypatch):
    settings = settings_in(tmp_path)
    for file in list(tmp_path.glob("own.*")):
        file.unlink()
    monkeypatch.setattr(parallel, "BATCH_CONVERSATIONS", 1)
    monkeypatch.setattr(parallel, "usable_cores", lambda: 2)
    monkeypatch.delattr(parallel.Redactor, "redact_many")
    *good, bad = parallel.redact_all([*[chat(TEXT)] * 10, chat("raise it")], settings)
    assert [said(each) for each in good] == [[REDACTED]] * 10
    assert bad.cause == "The recognizer Badges raised KeyError."


@pytest.mark.parametrize("is_on_a_thread", [False, True])
@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("raise", "raised KeyError"),
        ("sleep", "ran out of time"),
        ("tokens", "needs nlp_artifacts"),
        ("warn", "logged a warning"),
        ("outside", "not in the text"),
    ],
)
def test_a_fault_rejects_its_record_alone(
    tmp_path, monkeypatch, caplog, text, cause, is_on_a_thread
):
    monkeypatch.setattr(team_recognisers, "SECONDS_FOR_A_TEXT", 0.5)
    redact = Redactor(settings_in(tmp_path, "own.py:Badges")).redact_many
    raws = [chat(f"{text} kumquat"), chat("gold")]
    with ThreadPoolExecutor(1) as pool:
        bad, good = pool.submit(redact, raws).result() if is_on_a_thread else redact(raws)
    assert cause in bad.cause
    assert "kumquat" not in bad.cause + caplog.text
    assert said(good) == ["<BADGE_1>"]


@pytest.mark.parametrize(
    "limit",
    [
        "presidio_analyzer.pattern_recognizer.REGEX_TIMEOUT_SECONDS",
        "curation.redaction.custom.team_recognisers.SECONDS_FOR_A_TEXT",
    ],
)
def test_a_pattern_that_presidio_would_skip_rejects_the_record(tmp_path, monkeypatch, limit):
    monkeypatch.setattr(limit, 0.2)
    (result,) = Redactor(settings_in(tmp_path, "own.py:slow")).redact_many([chat("a" * 70 + "!")])
    assert result.cause.startswith("The recognizer PatternRecognizer")


@pytest.mark.parametrize(
    ("entry", "yaml", "cause"),
    [
        ("gone.yaml", "", "no readable UTF-8 file gone.yaml"),
        ("own.py", "", "FILE.py:Class"),
        ("own.py:Missing", "", "AttributeError"),
        ("own.py:time", "", "not one of Presidio's"),
        ("own.py:Idle", "", "no method analyze"),
        ("no_such_module:Badges", "", "ModuleNotFoundError"),
        ("own.yaml", "recognizers: [", "ParserError"),
        ("own.yaml", "recognisers: []", "a list under"),
        ("own.yaml", "recognizers: []", "no enabled"),
        ("own.yaml", "recognizers: [NoSuchRecognizer]", "was not found"),
        ("own.yaml", "recognizers: [SpacyRecognizer]", "NLP engine"),
        ("own.yaml", YAML.replace("predefined", "built-in"), "recognizer 3 must be"),
        ("own.yaml", YAML.replace("[heron]", "heron"), "must be a list"),
        ("own.yaml", YAML.replace("deny_list", "denylist"), "denylist"),
        ("own.yaml", YAML.replace("lk/", "lk("), "Invalid regex"),
    ],
    ids=lambda value: value[:20],
)
def test_one_that_cannot_be_loaded_is_explained(tmp_path, entry, yaml, cause):
    with pytest.raises(BadInput, match=f"{entry} cannot be loaded.*{cause}"):
        Redactor(settings_in(tmp_path, entry, yaml=yaml))


def test_an_import_uses_them_and_an_edit_changes_the_settings(context, goldsift, tmp_path):
    settings_in(context.folder)
    log = chat_logs.write(tmp_path, [chat_logs.chat("a", "Is Heron an egret?")])
    assert goldsift("import", log).code == 0
    assert tables_holding(context, "heron") == set()
    settings_in(context.folder, yaml=YAML.replace("heron", "egret"))
    assert goldsift("redaction", "again", "--json").json["changed"] == 1
    (context.folder / "own.py").unlink()
    result = goldsift("import", chat_logs.write(tmp_path, [chat_logs.chat("b")]))
    assert (result.code, "own.py:Badges cannot be loaded" in result.err) == (2, True)


def test_code_that_is_sent_from_the_app_is_neither_run_nor_saved(context):
    file = RecognizerFile(path="sent.py", text="raise SystemExit")
    sent = RedactionSettings(recognizers=("sent.py:Any",), recognizer_files={"sent.py": file})
    assert try_redaction(context, sent, "gold") == "gold"
    save_redaction_settings(context, sent, replacing=context.settings.redaction)
    assert context.settings.redaction.recognizers == ()


def test_a_denied_word_is_found_in_a_script_without_spaces(tmp_path):
    denied = "recognizers: [{name: P, supported_entity: PROJECT, deny_list: [Heron, 青鷺]}]"
    redactor = Redactor(settings_in(tmp_path, "own.yaml", yaml=denied))
    texts = ["青鷺の件です。Heronの件です。", "two herons"]
    assert redactor.redact_texts(texts) == [
        "<PROJECT_1>の件です。<PROJECT_2>の件です。",
        "two herons",
    ]


@pytest.mark.parametrize(
    ("key", "more"),
    [("recognizers", "recognizers: [UrlRecognizer]"), ("name", "  - {name: A, name: B}")],
)
def test_a_key_that_stands_twice_is_an_error(tmp_path, key, more):
    with pytest.raises(BadInput, match=f"`{key}` twice"):
        Redactor(settings_in(tmp_path, "own.yaml", yaml=YAML + more))
