import os
import shutil
from pathlib import Path

import pytest

GIT_COMPLETION = Path("/usr/share/bash-completion/completions/git")

_BASH = r"""
source "$1"; source "$2"
COMP_LINE=$3 COMP_POINT=${#3}
read -ra COMP_WORDS <<< "${3//=/ = }"
COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
$(complete -p "${COMP_WORDS[0]}" | sed 's/.*-F \([^ ]*\).*/\1/')
printf '%s\n' "${COMPREPLY[@]}"
"""
# Zsh completes only in an interactive shell, so one runs on a terminal of its own.
_ZSH = r"""
zmodload zsh/zpty
zpty shell zsh -f -i
zpty -w shell "fpath=(${1:h} \$fpath); autoload -U compinit; compinit -u"
zpty -w shell 'finish() { zle complete-word; print "<<${${(z)BUFFER}[-1]}>" END$? }'
zpty -w shell 'zle -N finish; bindkey "^I" finish'
zpty -wn shell "$2"$'\t'
zpty -r shell seen '*END[0-9]*'
print -- ${${seen##*<<}%%>*}
"""


@pytest.fixture(params=["bash", "zsh", "fish"])
def complete(request, repo, tmp_path):
    """What a real shell offers for a line, with the script loaded."""
    shell, script = request.param, tmp_path / "_git-memo"
    if not shutil.which(shell):
        pytest.skip(f"needs {shell}")
    script.write_text(repo.memo("completion", shell).stdout)
    of_git = GIT_COMPLETION if GIT_COMPLETION.exists() else os.devnull
    commands = {
        "bash": ("bash", "-c", _BASH, "bash", of_git, script),
        "zsh": ("zsh", "-fc", _ZSH, "zsh", script),
        "fish": ("fish", "-c", "source $argv[1]; complete -C $argv[2]", script),
    }

    def offered(line):
        if shell == "bash" and line.startswith("git ") and of_git is os.devnull:
            pytest.skip("needs git's completion for bash")
        lines = repo.run(*commands[shell], line, timeout=120).stdout.split("\n")
        return {each.split()[0].rpartition("=")[2] for each in lines if each.strip()}

    return offered


def test_commands_options_choices_and_ids_complete_under_both_names(repo, complete):
    key = repo.remember("Queue jobs in Postgres: we $(already) run it.")
    assert complete("git-memo reme") == complete("git memo reme") == {"remember"}
    assert complete("git memo consolidate --ap") == {"--apply"}
    assert complete("git memo remember text --kind de") == {"decision"}
    assert complete("git-memo recall --mode=le") == {"lexical"}
    assert complete("git memo completion z") == {"zsh"}
    assert complete("git memo node ge") == {"get"}
    assert complete("git memo node forget --ca") == {"--cascade"}
    assert complete("git memo show mem") == {key}


def test_an_unknown_shell_is_a_usage_error(repo):
    assert "bash" in repo.memo("completion", "tcsh", code=2).stderr
