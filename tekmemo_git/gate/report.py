"""Findings as people read them."""

from collections.abc import Sequence

from tekmemo_git.gate.engine import ALLOW_MARK, Finding
from tekmemo_git.gate.policy import POLICY_FILE
from tekmemo_git.system.terminal import counted, notice

_MOST_SHOWN, _MOST_PLACES = 50, 3


def describe(findings: Sequence[Finding]) -> list[str]:
    """A line for each value, at its first place, with a few of its other places beneath."""
    by_value: dict[str, list[Finding]] = {}
    for each in findings:
        by_value.setdefault(each.fingerprint, []).append(each)
    described = []
    for fingerprint, (first, *others) in by_value.items():
        lines = [f"{_place(first)}: {first.rule} {first.preview} (fingerprint {fingerprint})"]
        lines += [f"  also at {_place(each)}" for each in others[:_MOST_PLACES]]
        if more := len(others[_MOST_PLACES:]):
            lines.append(f"  and at {counted(more, 'more place')}")
        described.append("\n".join(lines))
    return described


def _place(finding: Finding) -> str:
    return f"{finding.commit[:12]} {finding.path}:{finding.line}".lstrip()


def print_findings(findings: Sequence[Finding]) -> None:
    """For a hook: everything on stderr, and nothing when there are no findings."""
    for each in describe(findings)[:_MOST_SHOWN]:
        notice(each)
    print_advice(findings)


def print_advice(findings: Sequence[Finding]) -> None:
    if values := len({each.fingerprint for each in findings}):
        places = f" in {len(findings):,} places" if len(findings) > values else ""
        notice(
            f"found {counted(values, 'secret')}{places}. Take out what is real, and rotate it if "
            "it was ever shared. To allow what is not, either:\n"
            f"  - put `{ALLOW_MARK}` in a comment on its line, or\n"
            f"  - in {POLICY_FILE}, under [gate], add its file to allow_paths, or its value:\n"
            f'    allow_fingerprints = ["{findings[0].fingerprint}"]'
        )


def print_skipped(skipped: Sequence[str]) -> None:
    for each in dict.fromkeys(skipped):
        notice(f"not scanned for secrets: {each}")
