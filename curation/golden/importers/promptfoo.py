"""promptfoo's tests: a whole configuration, a list of tests, or a sheet with `__expected`."""

import math
import re
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import product
from typing import Any

from curation.errors import BadInput
from curation.golden.importers.contents import refuse_too_many, rows_in
from curation.golden.importers.drafts import CaseDraft, Notes, Place, Row, is_blank, name_of
from curation.golden.importers.own_exports import OUR_METRICS, exported_draft, is_exported
from curation.golden.importers.promptfoo_assertions import (
    add_assertion,
    assertion_in,
    note_threshold,
)
from curation.golden.importers.references import Folder, NotFollowed, is_reference
from curation.golden.importers.sheet_cells import as_shown, is_total
from curation.golden.importers.yaml_files import as_written
from curation.logs.files.field_names import MISSING, follow, keys_named, usual
from curation.logs.files.json_values import as_text

Test = dict[str, Any]

_READ_IN_A_CONFIGURATION = ("tests", "defaultTest", "scenarios", "assertionTemplates")
_READ_IN_A_TEST = ("description", "vars", "assert", "metadata", "options", "threshold")
_READ_OPTIONS = ("disableVarExpansion", "disableDefaultAsserts")
# Each changes what the application is asked, or what the assertions see.
_SCRIPTS = ("transform", "postprocess", "transformVars", "assertScoringFunction", "storeOutputAs")
_ANSWERS = usual("expected expected_answer expected_output reference ground_truth")
_VARIABLE = re.compile(r"\{\{\s*([\w.]+)\s*\}\}")
_TAG = re.compile(r"\{\{.*?\}\}|\{%.*?%\}", re.DOTALL)
_MAX_DEPTH, _MAX_REFERENCES, _MOST_GROWTH = 40, 1_000_000, 1_000_000


def is_test_header(columns: Sequence[str]) -> bool:
    return any(each.lower().startswith("__expected") for each in columns)


def is_promptfoo(rows: Sequence[Row]) -> bool:
    first = rows[0].values
    if first.keys() & {"defaultTest", "scenarios"} or is_test_header(list(first)):
        return True
    if "tests" in first and len(rows) == 1:
        tests = first["tests"] if isinstance(first["tests"], list) else [first["tests"]]
        return bool(first.keys() & {"prompts", "providers", "targets"}) or any(
            isinstance(each, str) or (isinstance(each, dict) and _is_test(each)) for each in tests
        )
    return not rows[0].in_sheet and any(_is_test(row.values) for row in rows)


def _is_test(record: Test) -> bool:
    return "vars" in record or "assert" in record


def promptfoo_drafts(
    rows: list[Row], folder: Folder, skipped: Sequence[str], notes: Notes
) -> Iterator[CaseDraft]:
    whole = rows[0].values
    is_configuration = len(rows) == 1 and whole.keys() & set(_READ_IN_A_CONFIGURATION)
    reader = _Reader(whole if is_configuration else {}, rows[0].place.file, folder, notes)
    tests = reader.configured() if is_configuration else reader.tests_in(rows)
    for place, layers in tests:
        yield from reader.drafts(place, layers, skipped)


class _Reader:
    """A test comes with its layers: `defaultTest`, a scenario's settings, and then its own."""

    def __init__(self, configuration: Test, file: str, folder: Folder, notes: Notes) -> None:
        self.configuration, self.file, self.folder, self.notes = configuration, file, folder, notes
        self._references = 0

    def configured(self) -> Iterator[tuple[Place, list[Test]]]:
        given = self.configuration
        if others := [name_of(key) for key in given if key not in _READ_IN_A_CONFIGURATION]:
            self.notes.add(f"Only the tests are read. These are left out: {', '.join(others)}")
        default = self._layer(given.get("defaultTest") or {}, "defaultTest")
        for place, test in self._listed(given.get("tests"), "test"):
            yield place, [default, test]
        for at, scenario in self._listed(given.get("scenarios"), "scenario"):
            settings = self._listed(scenario.get("config") or [{}], f"{at.within}, config")
            tests = self._listed(scenario.get("tests") or [{}], f"{at.within}, test")
            for (_, setting), (place, test) in product(settings, tests):
                yield place, [default, setting, test]

    def tests_in(self, rows: list[Row]) -> Iterator[tuple[Place, list[Test]]]:
        for row in rows:
            if is_total(row):
                self.notes.add("A row of totals is left out", row.place)
            else:
                is_flat = row.in_sheet or is_test_header(list(row.values))
                yield row.place, [_test_in(row.values) if is_flat else row.values]

    def _listed(self, given: Any, noun: str) -> Iterator[tuple[Place, Test]]:
        for number, each in enumerate(given if isinstance(given, list) else [given], 1):
            place = Place(self.file, f"{noun} {number}")
            if isinstance(each, dict) and "path" not in each:
                yield place, self._layer(each, str(place))
            elif each is not None:
                yield from self._from_files(each["path"] if isinstance(each, dict) else each, place)

    def _from_files(self, reference: Any, place: Place) -> Iterator[tuple[Place, Test]]:
        try:
            files = self.folder.files(as_text(reference))
        except NotFollowed as cause:
            self.notes.add(f"The tests behind {cause} are left out", place)
            return
        for file in files:
            rows = rows_in(file, is_test_header, self.folder.encoding, self.notes)
            yield from ((at, self._layer(test, str(at))) for at, (test,) in self.tests_in(rows))

    def _layer(self, given: Any, where: str) -> Test:
        """A test with its `$ref`s written out. What it lacks is listed under `_gaps`."""
        try:
            given = self.folder.value(given) if is_reference(given) else self._dereferenced(given)
        except NotFollowed as cause:
            return {"_gaps": [f"{where.rpartition(', ')[2]} with {cause}"]}
        if not isinstance(given, dict):
            raise BadInput(f"{self.file}: {where} is not an object with vars and assert.")
        return given

    def _dereferenced(self, value: Any, depth: int = 0) -> Any:
        self._references += depth > 0
        if depth > _MAX_DEPTH or self._references > _MAX_REFERENCES:
            raise BadInput(f"{self.file}: its $ref entries go round in a circle, or are too many.")
        if isinstance(value, list):
            return [self._dereferenced(each, depth) for each in value]
        if not isinstance(value, dict):
            return value
        pointer = as_text(value.get("$ref"))
        target = MISSING
        if pointer.startswith("#/"):
            target = follow(self.configuration, pointer[2:].split("/"))
        own = {key: self._dereferenced(each, depth) for key, each in value.items()}
        if target is MISSING:
            return own  # It may be a schema's own, and any other is named where it is used.
        target = self._dereferenced(target, depth + 1)
        del own["$ref"]
        return target | own if isinstance(target, dict) else target

    def drafts(
        self, place: Place, layers: list[Test], skipped: Sequence[str]
    ) -> Iterator[CaseDraft]:
        gaps = [each for layer in layers for each in layer.get("_gaps", ())]
        options = _merged(layers, "options")
        test = {key: each for layer in layers for key, each in layer.items() if each is not None}
        own = layers[-1:] if options.get("disableDefaultAsserts") is True else layers
        assertions = [each for layer in own for each in self._assertions(layer.get("assert"), gaps)]
        if is_exported(Row(place, layers[-1])):
            exported = exported_draft(Row(place, layers[-1]), self.notes)
            variables = _merged(layers, "vars")
            for each in (each for each in assertions if not _is_ours(each)):
                add_assertion(exported, each, partial(self._rendered, variables), self.notes)
            for gap in (*gaps, *(key for key in _SCRIPTS[:2] if key in options)):
                exported.lacks(gap)
            yield exported
            return
        variables = {k: v for each in layers for k, v in self._variables(each, gaps).items()}
        variables = {name: value for name, value in variables.items() if name not in skipped}
        settings = [key for key in (*test, *options) if key not in (*_READ_IN_A_TEST, "_gaps")]
        gaps += [key for key in settings if key in (*_SCRIPTS, "$ref")]
        if others := [k for k in settings if k not in (*_SCRIPTS, *_READ_OPTIONS, "$ref")]:
            self.notes.add(f"These settings are left out: {', '.join(map(name_of, others))}", place)
        described = {
            "description": as_text(test.get("description")),
            "metadata": _merged(layers, "metadata"),
        }
        for given in self._combinations(variables, options):
            draft = CaseDraft(place, {key: each for key, each in described.items() if each})
            for gap in gaps:
                draft.lacks(gap)
            note_threshold(test, draft, self.notes)
            self._fill(draft, given, assertions)
            yield draft

    def _fill(self, draft: CaseDraft, given: Test, assertions: list[Any]) -> None:
        variables = dict(given)
        for name, value in given.items():
            try:
                variables[name] = as_written(self._rendered(variables, value))
            except NotFollowed as cause:
                draft.lacks(f"the variable {name_of(name)} with {cause}")
        for assertion in assertions:
            add_assertion(draft, assertion, partial(self._rendered, variables), self.notes)
        named = [each for each in keys_named(variables, _ANSWERS) if not is_blank(variables[each])]
        if named and not (draft.answers or draft.fields.get("checks")):
            self.notes.add(f"The expected answer is read from {name_of(named[0])}", draft.place)
            answer = variables.pop(named[0])
            draft.answers = [answer if isinstance(answer, dict | list) else as_text(answer)]
        if not variables:
            draft.lacks("a test with no variables, whose only input is the prompt,")
        draft.fields["input"] = variables

    def _assertions(self, given: Any, gaps: list[str]) -> Iterator[Any]:
        for each in given if isinstance(given, list) else [given] * (given is not None):
            try:
                loaded = self.folder.value(each) if is_reference(each) else each
            except NotFollowed as cause:
                gaps.append(f"an assertion with {cause}")
                continue
            yield from loaded if isinstance(loaded, list) else [loaded]

    def _variables(self, layer: Test, gaps: list[str]) -> Test:
        variables: Test = {}
        given = layer.get("vars") or {}
        for each in given if isinstance(given, list) else [given]:
            try:
                loaded = self.folder.value(each) if isinstance(each, str) else each
                if not isinstance(loaded, dict) or "$ref" in loaded:
                    raise NotFollowed("a value that is no list of names")
                variables |= loaded
            except NotFollowed as cause:
                gaps.append(f"vars with {cause}")
        return variables

    def _combinations(self, variables: Test, options: Test) -> Iterator[Test]:
        """A variable that is a list of texts makes one test for each of them."""
        expands = options.get("disableVarExpansion") is not True
        values = [
            each
            if expands and isinstance(each, list) and each and isinstance(each[0], str)
            else [each]
            for each in variables.values()
        ]
        refuse_too_many(math.prod(map(len, values)), self.file)
        return (dict(zip(variables, chosen, strict=True)) for chosen in product(*values))

    def _rendered(self, variables: Test, value: Any) -> Any:
        """A value with its files and plain `{{name}}` tags filled in. No template is run."""
        if isinstance(value, list):
            return [self._rendered(variables, each) for each in value]
        if is_reference(value):
            return self.folder.value(value)
        if not isinstance(value, str) or not _TAG.search(value):
            return value

        def filled(tag: re.Match[str]) -> str:
            named = _VARIABLE.fullmatch(tag[0])
            found = follow(variables, named[1].split(".")) if named else MISSING
            if found is MISSING or isinstance(found, dict | list) or is_reference(found):
                raise NotFollowed("a template that does more than name a variable")
            return as_text(as_written(found))

        if len(text := _TAG.sub(filled, value)) > _MOST_GROWTH + len(value):
            raise NotFollowed("a template that grows beyond a million characters")
        return text


def _merged(layers: list[Test], key: str) -> Test:
    parts = (each[key] for each in layers if isinstance(each.get(key), dict))
    return {name: value for part in parts for name, value in part.items()}


def _is_ours(assertion: Any) -> bool:
    """An exported assertion has its check's type as its metric."""
    metric = assertion.get("metric") if isinstance(assertion, dict) else None
    return isinstance(metric, str) and metric in OUR_METRICS


def _test_in(row: dict[str, Any]) -> Test:
    """A sheet's row. Every column is a variable, but for those that start with two underscores."""
    test: Test = {"vars": {}, "assert": [], "metadata": {}}
    thresholds = {}
    for column, given in row.items():
        cell, special = as_text(as_shown(given)).replace("\r\n", "\n"), column.lower()
        if not column.startswith("__"):
            test["vars"][column] = cell if isinstance(given, str) else given
        elif not (cell := cell.strip()):
            continue
        elif special.startswith("__expected"):
            test["assert"].append(assertion_in(cell))
        elif special.startswith("__metadata:"):
            name = column.partition(":")[2]
            parts = [each.strip().replace("\\,", ",") for each in re.split(r"(?<!\\),", cell)]
            test["metadata"][name.removesuffix("[]")] = parts if name.endswith("[]") else cell
        elif found := re.fullmatch(r"__config:__expected([1-9]\d?)?:threshold", special):
            thresholds[int(found[1] or 1)] = (
                float(cell) if re.fullmatch(r"\d*\.?\d+", cell) else cell
            )
        else:
            test[column.removeprefix("__")] = cell
    for number, assertion in enumerate(test["assert"], 1):
        assertion |= {"threshold": thresholds[number]} if number in thresholds else {}
    return test
