"""Findings as people read them."""

from collections.abc import Sequence

from tekmemo_git.gate.engine import ALLOW_MARK, Finding
from tekmemo_git.gate.policy import POLICY_FILE
from tekmemo_git.system.terminal import counted, notice

_MOST_SHOWN = 50


def describe(finding: Finding) -> str:
    path, line, rule, preview, fingerprint, commit = finding
    where = f"{commit[:12]} {path}" if commit else path
    return f"{where}:{line}: {rule} {preview} (fingerprint {fingerprint})"


def print_findings(findings: Sequence[Finding]) -> None:
    """For a hook: everything on stderr, and nothing when there are no findings."""
    for finding in findings[:_MOST_SHOWN]:
        notice(describe(finding))
    print_advice(findings)


def print_advice(findings: Sequence[Finding]) -> None:
    if findings:
        notice(
            f"found {counted(len(findings), 'secret')}. Take out what is real, and rotate it if "
            "it was ever shared. To allow what is not, either:\n"
            f"  - put `{ALLOW_MARK}` in a comment on its line, or\n"
            f"  - in {POLICY_FILE}, under [gate], add its file to allow_paths, or its value:\n"
            f'    allow_fingerprints = ["{findings[0].fingerprint}"]'
        )


def print_skipped(skipped: Sequence[str]) -> None:
    for each in dict.fromkeys(skipped):
        notice(f"not scanned for secrets: {each}")
