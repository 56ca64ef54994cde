"""Values that sit where a secret would, but only point to one, or are safe to publish."""

import re

_FILE_TYPES = "pem|key|crt|pub|p12|pfx|jks|json|ya?ml|txt|env|[jt]sx?|py|html?|php|png|svg|xml|md"

# A variable or a template's slot, anywhere in the value.
_INTERPOLATED = r"\$[{(]|\{\{|#\{|<%|%\(\w+\)|\{[\w.\[\]'\"]*\}|<[\w .:-]+>|\$[A-Z]+_[A-Z]|\\\(\w"
_WHOLE = "|".join(
    (
        # Variables and slots: $DB_PASS, %TOKEN%, [hidden], DB_PASSWORD_2.
        r"[$@:&*!](?:[A-Za-z_]+|[A-Z_\d]+|[a-z_\d]+)\d?(?:(?:[.:/-]|->)\w+)*",
        r"%\w+%|__\w+__|@\w+@|\[[\w ]+\]|[A-Z]+\d?(?:_(?:[A-Z]+\d{0,3}|\d+))+",
        # Paths, addresses and entries in a secret manager.
        r"(?:~|\.{0,2})(?:/[a-z.][\w.:-]*){2,}/?|\.{1,2}/.*|[A-Z]:\\.*",
        rf"[\w./-]+\.(?:{_FILE_TYPES})|\S*\w://.*|[\w.+-]+@[a-z\d-]+(?:\.[a-z\d-]+)*\.[a-z]{{2,}}",
        r"(?:(?:arn|urn|vault|env|file|ref|secret|ssm|kms):|projects/|ENC[\[(]).*",
        # Versions, dates, tickets and the names of tests.
        r"[v^~<>=]*\d+\.\d.{0,24}|\d{4}-\d\d-\d\d.*|[A-Z]{2,6}-\d{1,5}|CVE-[\d-]+|Test[A-Z].*",
        # Regular expressions.
        r".*(?:\\[dwsx]|\[\^|\[\S*(?:a-z|A-Z|0-9)|\(\?|\.[*+]\)).*|\^.*\$",
        # Hashes.
        r"(?:\$(?:\d[a-z]?|y|argon2\w*|apr1|scrypt|pbkdf2[\w-]*|P|S)\$|pbkdf2[_:]|scrypt[:$]).*",
        r"(?i:(?:scram-)?sha-?\d+[:$=-]|md5[:\da-f]{32}|h1:).*|\*[\dA-F]{40}",
        # Public and publishable keys, and account addresses.
        r"(?:pk[_.-]|phc_|pub[_-]|sb_publishable_|age1|ssh-|AAAA[BCE][23]|6L[\w-]{7}AAAA).*",
        r"(?:MII[\w+/]{3}(?:ANBg|CCA|KCAQ)|MIGfMA0|MFkwEw|MCowBQ).*|0x[\da-fA-F]{40}",
        # JSON, JWTs and encoded PEM, which are judged by what they hold.
        r"\{\\?\".*|eyJ[\w-]+\.[\w.-]*|eyJ(?:hbGci|0eXAi)[\w-]*|LS0tLS1CRUdJTi.*",
        # Our own ids.
        r"(?:mem|evt|edge)_[\da-f]{16}",
    )
)
# Unquoted, these are names and expressions: settings.db2, newPassword1, fetch(user2).
_CODE = (
    r"[&*!(\[]*[A-Za-z_$]\w*(?:(?:\??\.|->|::)[A-Za-z_]\w*)+[!?]?|[a-z_]+(?:[A-Z][a-z]+)*\d?"
    r"|[&*!(\[{]*(?:[\w$]+(?:\??\.|->|::))*[A-Za-z_][a-z_][A-Za-z_]*+\d{0,3}!?[(\[<{].*"
)
_SYNTAX = r"\|\||&&|=>|==.*\w|\]\(|\(\)|\)[.;{]|^[?!]\w+$|^!\d|^[a-z_]\w*=\w|,\w+:"


def is_reference(value: str) -> bool:
    sample = value[:200]
    return bool(re.search(_INTERPOLATED, sample) or re.fullmatch(_WHOLE, sample))


def is_code(value: str) -> bool:
    return bool(re.fullmatch(_CODE, value[:200]) or re.search(_SYNTAX, value[:200]))
