"""A team's own Presidio recognisers, run without Presidio's engine so that none is skipped."""

import logging
import re
import signal
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextvars import ContextVar
from typing import Any, NoReturn

import yaml
from presidio_analyzer import EntityRecognizer
from presidio_analyzer.predefined_recognizers import SpacyRecognizer
from presidio_analyzer.recognizer_registry.recognizers_loader_utils import RecognizerListLoader

from curation.errors import BadInput, RedactionFailed
from curation.model.redaction_settings import RecognizerFile, RedactionSettings, recognizer_file
from curation.redaction.findings import Finding
from curation.redaction.repeats import UNSPACED
from curation.user_code import load_member, run_source

SECONDS_FOR_A_TEXT = 10.0

_PRESIDIOS_FLAGS = re.DOTALL | re.MULTILINE | re.IGNORECASE
_MIN_SCORE = 0.01
# Presidio wants a space or a mark on each side of a denied word, and Japanese has neither.
_UNSPACED_EDGE = f"(?<=[{UNSPACED}])|(?=[{UNSPACED}])"
_is_analysing = ContextVar("is_analysing", default=False)


class _GaveUp(BaseException):
    """A recogniser must stop. It is not an `Exception`, so the recogniser cannot catch it."""


class _NoArtifacts:
    """Fails a recogniser that needs spaCy's output. Given None, it would silently find nothing."""

    def __getattr__(self, name: str) -> NoReturn:
        raise _GaveUp("needs nlp_artifacts, which Goldsift does not make")


def _refuse_warning(record: logging.LogRecord) -> bool:
    """Fail on Presidio's warnings, which mean skipped text, and mute logs that may quote it."""
    if _is_analysing.get() and record.levelno >= logging.WARNING:
        raise _GaveUp("logged a warning, so it may have skipped text")
    return not _is_analysing.get()


logging.getLogger("presidio-analyzer").addFilter(_refuse_warning)


class TeamRecognisers:
    def __init__(self, settings: RedactionSettings) -> None:
        self._all = [each for entry in settings.recognizers for each in _loaded(entry, settings)]
        self.kinds = [_kind_of(name) for each in self._all for name in each.supported_entities]

    def find(self, text: str) -> Iterator[Finding]:
        """Run every recogniser, whatever its language, and keep results of any score."""
        for recogniser in self._all:
            try:
                yield from _in_time(_findings, recogniser, text)
                continue
            except _GaveUp as error:
                cause = str(error)
            except (Exception, SystemExit) as error:
                cause = f"raised {type(error).__name__}"  # Its message may quote the text.
            raise RedactionFailed(f"The recognizer {recogniser.name} {cause}.")


def _findings(recogniser: Any, text: str) -> list[Finding]:
    token = _is_analysing.set(True)
    try:
        entities = list(recogniser.supported_entities)
        results = recogniser.analyze(text=text, entities=entities, nlp_artifacts=_NoArtifacts())
        found = [Finding(_kind_of(r.entity_type), int(r.start), int(r.end)) for r in results or ()]
    finally:
        _is_analysing.reset(token)
    if not all(0 <= start < end <= len(text) for _, start, end in found):
        raise _GaveUp("gave a span that is not in the text")
    return found


def _in_time(work: Callable[..., list[Finding]], *arguments: object) -> list[Finding]:
    """Run work with a time limit. Off the main thread it cannot be stopped, so is abandoned."""

    def give_up(*_: object) -> NoReturn:
        raise _GaveUp("ran out of time")

    if hasattr(signal, "setitimer") and threading.current_thread() is threading.main_thread():
        handler = signal.signal(signal.SIGALRM, give_up)
        timer = signal.setitimer(signal.ITIMER_REAL, SECONDS_FOR_A_TEXT, SECONDS_FOR_A_TEXT)
        try:
            return work(*arguments)
        finally:
            signal.setitimer(signal.ITIMER_REAL, *timer)
            signal.signal(signal.SIGALRM, handler)
    result: Future[list[Finding]] = Future()

    def run() -> None:
        try:
            result.set_result(work(*arguments))
        except BaseException as error:
            result.set_exception(error)

    thread = threading.Thread(target=run, daemon=True)
    thread.start()
    thread.join(SECONDS_FOR_A_TEXT)
    return result.result() if result.done() else give_up()


def _kind_of(entity: str) -> str:
    return re.sub(r"[^A-Z]+", "_", entity.upper()).strip("_")[:60] or "ID"


def _loaded(entry: str, settings: RedactionSettings) -> list[Any]:
    try:
        name = recognizer_file(entry)
        if (file := settings.recognizer_files.get(name or "")) is None and name:
            raise ValueError(f"the workspace's folder has no readable UTF-8 file {name}")
        found = list(_from_yaml(file.text)) if file and name == entry else [_from_code(entry, file)]
        if not found:
            raise ValueError("it has no enabled recognizer")
        for recogniser in found:
            if isinstance(recogniser, SpacyRecognizer) or not recogniser.supported_entities:
                name = type(recogniser).__name__
                raise ValueError(f"{name} needs Presidio's NLP engine, or names no entity")
            # Presidio drops what a pattern with the score 0 finds.
            for pattern in getattr(recogniser, "patterns", None) or ():
                pattern.score = max(pattern.score, _MIN_SCORE)
                if pattern.name == "deny_list":
                    for edge in (r"(?<=\W)", r"(?=\W)"):
                        pattern.regex = pattern.regex.replace(edge, f"{edge}|{_UNSPACED_EDGE}")
    except (Exception, SystemExit) as error:
        cause = str(error) if type(error) is ValueError else f"{type(error).__name__}: {error}"
        raise BadInput(
            f"The recognizer {entry} cannot be loaded, and nothing is stored without it: "
            f"{' '.join(cause.split()).rstrip('.')}. Whoever wrote it must fix it.",
            hint="Or take it out of goldsift.toml.",
        ) from None
    return found


class _StrictLoader(yaml.SafeLoader):
    """A YAML loader that refuses repeated keys, which would silently drop recognizers."""

    def compose_mapping_node(self, anchor: Any) -> yaml.MappingNode:
        node = super().compose_mapping_node(anchor)
        keys = [key.value for key, _ in node.value]
        if repeated := [key for key in keys if keys.count(key) > 1]:
            raise ValueError(f"it has the key `{repeated[0]}` twice in one place")
        return node


def _from_yaml(text: str) -> Iterator[EntityRecognizer]:
    document = yaml.load(text, _StrictLoader)
    if not (isinstance(document, dict) and isinstance(document.get("recognizers"), list)):
        raise ValueError("it needs a list under `recognizers`")
    flags = document.get("global_regex_flags", _PRESIDIOS_FLAGS)
    for place, given in enumerate(document["recognizers"], start=1):
        entry = {"name": given, "type": "predefined"} if isinstance(given, str) else dict(given)
        # Presidio's loader passes over another language, and a type that it does not know.
        entry = {k: v for k, v in entry.items() if not k.startswith("supported_language")}
        if not isinstance(entry.get("deny_list", []), list):
            raise ValueError(f"the deny_list of recognizer {place} must be a list")
        found = list(RecognizerListLoader.get([entry], ["en"], flags))  # type: ignore[arg-type]
        if not found and entry.get("enabled", True):
            raise ValueError(f"the type of recognizer {place} must be custom or predefined")
        yield from found


def _from_code(entry: str, file: RecognizerFile | None) -> EntityRecognizer:
    place, _, name = entry.rpartition(":")
    if not place:
        raise ValueError("write it as FILE.yaml, FILE.py:Class or module:Class")
    found = getattr(run_source(file.text, file.path), name) if file else load_member(entry)
    recogniser = found() if isinstance(found, type) else found
    if not isinstance(recogniser, EntityRecognizer):
        raise ValueError(f"{name} is not one of Presidio's EntityRecognizer")
    if type(recogniser).analyze is EntityRecognizer.analyze:
        raise ValueError(f"{name} has no method analyze")
    return recogniser
