"""The result of a run, as figures for each op and as JUnit XML."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from checks.conformance.case import Case
from checks.failures import Failure


@dataclass(frozen=True)
class Result:
    """One case: passed, failed with a `failure`, or not tested for the reason in `untested`."""

    id: str
    op: str
    set: str | None
    failure: Failure | None = None
    untested: str | None = None
    error: float | None = None  # the largest in any entry


@dataclass(frozen=True)
class Tally:
    """The cases of one op under one set."""

    op: str
    set: str | None
    status: str
    run: int
    failed: int
    not_tested: int
    why_not_tested: str | None
    largest_error: float | None

    @classmethod
    def of(cls, results: Sequence[Result]) -> "Tally":
        reasons = [result.untested for result in results if result.untested]
        run, failed = len(results) - len(reasons), sum(result.failure is not None for result in results)
        status = "failed" if failed else "passed" if run else "not tested"
        error = max((result.error for result in results if result.error is not None), default=None)
        return cls(results[0].op, results[0].set, status, run, failed, len(reasons), next(iter(reasons), None), error)


@dataclass
class Report:
    """`failures` has an entry for each way in which an op and set failed, and `cases` the case that each names."""

    implementation: str | None = None
    results: list[Result] = field(default_factory=list)
    failures: list[Failure] = field(default_factory=list)
    cases: dict[str, Case] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    @property
    def passed(self) -> bool:
        return not self.failures

    @property
    def tallies(self) -> list[Tally]:
        groups: dict[tuple[str, str | None], list[Result]] = {}
        for result in self.results:
            groups.setdefault((result.op, result.set), []).append(result)
        return [Tally.of(results) for results in groups.values()]


def junit_xml(report: Report, tolerances: str) -> bytes:
    """A test case for each case, and one for each failure of the run as a whole."""
    general = [Result(failure.title, "protocol", None, failure) for failure in report.failures if not failure.case]
    results = [*general, *report.results]
    suite = Element("testsuite", name=_xml_text(f"lsuob conform: {report.implementation}"), tests=str(len(results)))
    suite.set("failures", str(sum(result.failure is not None for result in results)))
    suite.set("skipped", str(sum(result.untested is not None for result in results)))
    SubElement(SubElement(suite, "properties"), "property", name="tolerances", value=tolerances)
    for result in results:
        test = SubElement(suite, "testcase", classname=result.op, name=_xml_text(result.id))
        if failure := result.failure:
            SubElement(test, "failure", message=_xml_text(failure.problem)).text = _xml_text(str(failure))
        elif result.untested:
            SubElement(test, "skipped", message=result.untested)
    root = Element("testsuites")
    root.append(suite)
    indent(root)
    return bytes(tostring(root, encoding="utf-8", xml_declaration=True))


def _xml_text(text: str) -> str:
    """XML cannot hold control codes even as references, so they are spelled out."""
    return "".join(letter if letter.isprintable() or letter == "\n" else ascii(letter)[1:-1] for letter in text)
