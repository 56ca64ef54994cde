"""Credentials that their position gives away: in URLs, headers, commands and SQL."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from tekmemo_git.gate.hit import Hit
from tekmemo_git.gate.looks import from_base64, is_password, is_random
from tekmemo_git.gate.references import is_reference


class _Place(NamedTuple):
    rule: str
    anchors: tuple[str, ...]
    pattern: str  # Matched in lower case. The group `value` is the secret.
    is_secret: Callable[[str], bool]


def _is_login(value: str) -> bool:
    return is_password(value, certain=True) and not is_reference(value)


def _is_spoken_login(value: str) -> bool:
    return bool(re.search(r"\d", value)) and is_password(value) and not is_reference(value)


def _is_url_login(value: str) -> bool:
    from urllib.parse import unquote

    return _is_login(unquote(value))


def _is_basic_login(value: str) -> bool:
    user, _, password = from_base64(value).partition(":")
    return _is_login(password) or is_random(user, 20)


def _is_token(value: str) -> bool:
    return is_random(value, 16) and not is_reference(value)


_USER = r"[^\s:/\"'`<>]{0,80}+"
_ARGUMENT = r"[\"']?(?P<value>[^\s\"'`]{6,200}+)"
_LITERAL = r"b?[\"'](?P<value>[^\s\"']{6,200})[\"']"
_OPTIONS = r"[\w-]{0,9}+(?: [^\s|;&]{1,100}+){0,12}?"
_PLACES = (
    _Place(
        "url-password",
        ("@",),
        rf"://{_USER}:(?!\d{{1,5}}[/?,])(?P<value>(?:(?!://)[^\s\"'`<>,]){{6,200}}?)@(?=[\w\[$%{{/])"
        r"(?![^\s\"'`/,@]{0,40}+@)",
        _is_url_login,
    ),
    # The key in a Sentry address is public by design.
    _Place(
        "url-token",
        ("@",),
        r"https?://(?P<value>[\w-]{20,200}+)(?::|:x-oauth-basic)?@(?![\w.-]{0,60}sentry)",
        _is_token,
    ),
    _Place("url-signature", ("sig=",), r"sig=(?<=[?&;]sig=)(?P<value>[\w%+/=]{40,})", _is_token),
    _Place("connection-string", ("@tcp(",), r":(?P<value>[^\s:\"'`]{6,100})@tcp\(", _is_login),
    _Place(
        "connection-string",
        ("oracle:",),
        r"oracle:\w{3,4}:\w{1,40}/(?P<value>\S{6,100})@",
        _is_login,
    ),
    _Place("bearer-token", ("bearer ",), r"bearer +(?P<value>[\w.~+/=|:-]{16,})", _is_token),
    _Place("basic-auth", ("basic ",), r"basic +(?P<value>[\w+/]{12,}=*)", _is_basic_login),
    _Place(
        "authorization-header",
        ("authorization",),
        r"authorization[\"'\]\s:=,>]{1,8}(?:[a-z-]{3,16} )(?<!basic )(?P<value>[\w.~+/=-]{16,})",
        _is_token,
    ),
    _Place(
        "session-cookie",
        ("cookie",),
        r"cookie[\"']?: [^\n]{0,200}?(?:sess[a-z_]{0,10}|sid)=(?P<value>[\w%.+/=:-]{20,})",
        _is_token,
    ),
    _Place(
        "command-password",
        ("curl ",),
        rf" (?:-u|--user|--proxy-user)[ =]?[\"']?[\w$.@{{}}-]{{1,80}}:{_ARGUMENT}",
        _is_login,
    ),
    _Place(
        "command-password",
        ("mysql", "mariadb"),
        rf"m(?:ysql|ariadb){_OPTIONS} -p{_ARGUMENT}",
        _is_login,
    ),
    _Place(
        "command-password",
        ("sshpass", " login ", "mongo", "sqlcmd", "mosquitto_"),
        rf"(?:sshpass|login|mongo|sqlcmd|mosquitto_){_OPTIONS} -p ?{_ARGUMENT}",
        _is_login,
    ),
    _Place("command-password", ("redis-cli",), rf"redis-cli{_OPTIONS} -a {_ARGUMENT}", _is_login),
    _Place(
        "command-password",
        ("htpasswd -",),
        rf"htpasswd -[a-z]{{0,3}}b[a-z]{{0,3}} (?:\S{{1,80}} ){{1,2}}{_ARGUMENT}(?! \w)",
        _is_login,
    ),
    _Place(
        "sql-password",
        ("identified ",),
        rf"identified (?:with \w{{1,40}} )?by (?=[\"']|\w{{6,40}};){_ARGUMENT}",
        _is_login,
    ),
    _Place("command-password", ("ldap",), rf"ldap{_OPTIONS} -w {_ARGUMENT}", _is_login),
    _Place(
        "command-password",
        ("-securestring ",),
        rf"-securestring (?:-string )?{_ARGUMENT}",
        _is_login,
    ),
    _Place(
        "command-password",
        ("--password-stdin",),
        rf"echo (?:-n )?{_ARGUMENT}[\"']? ?\|.{{0,100}}--password-stdin",
        _is_login,
    ),
    _Place(
        "login-call",
        ("login(", "auth(", "auth=(", "credential(", "credentials(", "getconnection("),
        rf"(?:login|auth=?|credentials?|getconnection)\((?:[^\n,()]{{1,120}}, ?){{1,2}}"
        rf"{_LITERAL}\)",
        _is_login,
    ),
    _Place(
        "signing-key",
        ("jwt.", "hmac", "fernet("),
        rf"(?:(?:jwt\.(?:sign|verify|..code)|createhmac)\([^\n()]{{1,80}}?, ?"
        rf"|(?:hmac\.new|fernet)\(){_LITERAL}",
        _is_token,
    ),
    _Place(
        "password",
        ("login", "credentials", "creds"),
        rf"(?:login|credentials|creds)(?: for [\w .-]{{1,30}}?)?(?::| is| are) "
        rf"`?[\w.@-]{{2,40}}(?::| ?/ ?){_ARGUMENT}",
        _is_spoken_login,
    ),
    _Place(
        "assigned-secret",
        ("use ",),
        rf"use `?{_ARGUMENT}[\"'`]? (?:as|for) (?:the|our|your) "
        rf"(?:\w{{1,20}} )?(?:password|secret|token|(?<=api )key)\b",
        _is_spoken_login,
    ),
)
_ANCHORS = [(anchor, place) for place in _PLACES for anchor in place.anchors]


def find_credentials(text: str, lowered: str) -> Iterator[Hit]:
    for place in dict.fromkeys(place for anchor, place in _ANCHORS if anchor in lowered):
        for found in re.finditer(place.pattern, lowered):
            start, end = found.span("value")
            if place.is_secret(text[start:end]):
                yield Hit(place.rule, start, end)
