"""Adding allowances to `.tekmemo.toml`, with the rest of the file left as it is."""

from __future__ import annotations

from collections.abc import Sequence

import tomlkit

from tekmemo_git.gate.engine import Finding
from tekmemo_git.gate.policy import POLICY_FILE
from tekmemo_git.git.repo import Repo
from tekmemo_git.model.errors import MemoError


def accept(repo: Repo, findings: Sequence[Finding]) -> int:
    """Gives how many values it allowed."""
    file = repo.root / POLICY_FILE
    if not repo.has_worktree or file.is_symlink():
        raise MemoError(f"cannot write {POLICY_FILE} here; run this where it is a plain file")
    stored = file.read_bytes() if file.exists() else b""
    document = tomlkit.parse(stored.decode("utf-8-sig").replace("\r\n", "\n"))
    gate = document.setdefault("gate", tomlkit.table())
    allowed = gate.setdefault("allow_fingerprints", tomlkit.array())
    rules = {each.fingerprint: each.rule for each in findings}
    for fingerprint, rule in rules.items():
        allowed.add_line(fingerprint, comment=" ".join(rule.split()))
    allowed.add_line(indent="")
    newline = "\r\n" if b"\r\n" in stored else "\n"
    file.write_text(tomlkit.dumps(document), encoding="utf-8", newline=newline)
    return len(rules)
