import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from tekmemo_git.model.errors import MemoError
from tekmemo_git.views.templating import OVERRIDES, markdown_text, render

PIECES = [*"`*_[]()<>!#@|~$\\&-+=/.:\n ", "a", "1", "<!--", "http://x.y", "&lt;", "```", "www."]


def override(root, source, name="page.md.j2"):
    path = root / OVERRIDES / name
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(source if isinstance(source, bytes) else source.encode())
    return path


@given(st.lists(st.sampled_from(PIECES), min_size=1, max_size=12).map("".join).filter(str.strip))
def test_any_text_becomes_one_paragraph_of_words_and_code(text):
    tokens = MarkdownIt().enable(["table", "strikethrough"]).parse(markdown_text(text))
    assert [token.type for token in tokens] == ["paragraph_open", "inline", "paragraph_close"]
    assert {child.type for child in tokens[1].children} <= {"text", "code_inline"}
    shown = "".join(child.content for child in tokens[1].children).replace("\u2060", "")
    assert shown.translate({96: None, 32: None}) == "".join(text.replace("`", "").split())


@pytest.mark.parametrize(
    "live", ["@octocat", "#123", "GH-7", "https://", "www.", "<!--", "-->", "\n", "\x1b"]
)
def test_nothing_is_left_that_a_forge_acts_on(live):
    text = "@octocat fixes #123, GH-7\n<!-- marker --> `<!-- x -->` https://a.b www.a.b \x1b[2J"
    assert live not in markdown_text(text)


def test_ordinary_text_stays_readable():
    text = "Set retry_count to 1.5 in `make_client()` (see C# notes)."
    assert markdown_text(text) == text


def test_an_override_is_used_only_when_its_root_is_given(tmp_path):
    override(tmp_path, "Ours: {{ core }}", "briefing.md.j2")
    assert render("briefing.md.j2", {"core": "x"}, tmp_path) == "Ours: x"
    assert render("briefing.md.j2", {"core": "x"}).startswith("# Project memory")


def test_only_html_is_escaped(tmp_path):
    for name, expected in (("a.html.j2", "&lt;b&gt;"), ("a.md.j2", "<b>")):
        override(tmp_path, "{{ text }}", name)
        assert render(name, {"text": "<b>"}, tmp_path) == expected


def test_a_bom_and_crlf_change_nothing(tmp_path):
    override(tmp_path, b"\xef\xbb\xbf{% if true %}\r\nyes\r\n{% endif %}\r\n")
    assert render("page.md.j2", {}, tmp_path) == "yes\n"


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("one\n{% for %}", "line 2"),
        ("{{ 1 / 0 }}", "division by zero"),
        ("{{ ''.__class__.__mro__ }}", "unsafe"),
        ("{{ items.append(1) }}", "unsafe"),
        ("{% include '../pyproject.toml' %}", "pyproject.toml"),
        ("{% include 'page.md.j2' %}", "recursion"),
        ("{{ 'x' * 10**10 }}", "too large"),
        ("{% for a in range(9999) %}{% for b in range(9999) %}xyz{% endfor %}{% endfor %}", "long"),
        ("café".encode("utf-16"), "not UTF-8"),
    ],
)
def test_a_faulty_override_is_named_in_one_line(tmp_path, source, cause):
    override(tmp_path, source)
    with pytest.raises(MemoError, match=rf"^\.tekmemo-templates/page\.md\.j2.*{cause}.*$"):
        render("page.md.j2", {"items": []}, tmp_path)


@pytest.mark.parametrize("target", ["private", "tree/.git"])
@pytest.mark.parametrize("whole_folder", [False, True])
def test_a_link_out_of_the_working_tree_is_refused(tmp_path, target, whole_folder):
    for folder in ("tree", target):
        (tmp_path / folder).mkdir()
    (tmp_path / target / "page.md.j2").write_text("not for printing")
    name = "" if whole_folder else "page.md.j2"
    link = tmp_path / "tree" / OVERRIDES / name
    link.parent.mkdir(exist_ok=True)
    link.symlink_to(tmp_path / target / name)
    with pytest.raises(MemoError, match="links out of the working tree"):
        render("page.md.j2", {}, tmp_path / "tree")
