"""Values that sit where a secret would, but only point to one, or are safe to publish."""

import re

_FILE_TYPES = "pem|key|crt|pub|p12|pfx|jks|json|ya?ml|txt|env|[jt]sx?|py|html?|php|png|svg|xml|md"

# A variable or a template's slot, anywhere in the value.
_INTERPOLATED = r"\$[{(]|\{\{|#\{|<%|%\(\w+\)|\{[\w.\[\]'\"]*\}|<[\w .:-]+>|\$[A-Z]+_[A-Z]|\\\(\w"
_SLOTS = "|".join(
    (
        # Variables and slots: $DB_PASS, %TOKEN%, [hidden], DB_PASSWORD_2.
        r"[$@:&*!](?:[A-Za-z_]+|[A-Z_\d]+|[a-z_\d]+)\d?(?:(?:[.:/-]|->)\w+)*",
        r"%\w+%|__\w+__|@\w+@|\[[\w ]+\]|[A-Z]+\d?(?:_(?:[A-Z]+\d{0,3}|\d+))+",
        r"[$#%@~][\[{][\w.:-]+[\]}]?|%env\(.*|%[A-Z_]+%[\\/].*",
        r"[$@*%#]{1,2}(?:[A-Za-z][a-z]++\d?|[A-Z]\d)+[A-Z][a-z]{3,}\d?[%#]{0,2}",
        # Regular expressions.
        r".*(?:\\[dwsx]|\[\^|\[\S*(?:a-z|A-Z|0-9)|\(\?|\.[*+]\)).*|\^.*\$",
    )
)
_PUBLIC = "|".join(
    (
        # Paths, addresses and entries in a secret manager.
        r"(?:~|\.{0,2})(?:/[a-z.][\w.:-]*){2,}/?|\.{1,2}/.*|[A-Z]:\\.*",
        rf"[\w./-]+\.(?:{_FILE_TYPES})|\S*\w://.*|[\w.+-]+@[a-z\d-]+(?:\.[a-z\d-]+)*\.[a-z]{{2,}}",
        r"(?:(?:arn|urn|vault|env|file|ref|secret|ssm|kms):|projects/|ENC[\[(]).*",
        r"(?:kv|secrets?)/\w+/.*|rds!.*",
        # Colours, shortcuts, versions, dates, tickets and the names of tests.
        r"#(?:[\dA-F]{6,8}|[\da-f]{6,8})|(?:Ctrl|Cmd|Alt|Shift)\+.*",
        r"[v^~<>=]*\d+\.\d.{0,24}|\d{4}-\d\d-\d\d.*|[A-Z]{2,6}-\d{1,5}|CVE-[\d-]+|Test[A-Z].*",
        # Hashes.
        r"(?:\$(?:\d[a-z]?|y|argon2\w*|apr1|scrypt|pbkdf2[\w-]*|P|S)\$|pbkdf2[_:]|scrypt[:$]).*",
        r"(?i:(?:scram-)?sha-?\d+[:$=-]|(?:md5|blake\w+|bcrypt)[:-]|md5[:\da-f]{32}|h1:).*|\*[\dA-F]{40}",
        r"(?:[\da-fA-F]{2}:){15,}[\da-fA-F]{2}|\{[\w-]{3,16}\}.*",
        # What a key service or Sealed Secrets has encrypted.
        r"(?:AQI[CD]AH|Ag[A-D])[\w+/=]{100,}",
        # Public and publishable keys, and account addresses.
        r"pub(?:key)?[_-].*|pub[\da-f]{32}|FLWPUBK.*|sq0idp-.*",
        r"(?:pk[_.-]|phc_|sb_publishable_|age1|ssh-|AAAA[BCE][23]|6L[\w-]{7}AAAA).*",
        r"(?:MII[\w+/]{3}(?:ANBg|CCA|KCAQ)|MIGfMA0|MFkwEw|MCowBQ).*|0x[\da-fA-F]{40}",
        # JSON, JWTs and encoded PEM, which are judged by what they hold.
        r"\{\\?\".*|eyJ[\w-]+\.[\w.-]*|eyJ(?:hbGci|0eXAi)[\w-]*|LS0tLS1CRUdJTi.*",
        # Our own ids.
        r"(?:mem|evt|edge)_[\dA-Za-z]{8,32}",
    )
)
# Unquoted, these are names and expressions: settings.db2, newPassword1, fetch(user2).
_CODE = (
    r"[&*!(\[]*[A-Za-z_$]\w*(?:(?:\??\.|->|::)[A-Za-z_]\w*)+[!?]?|[a-z_]+(?:[A-Z][a-z]+)*\d?"
    r"|[&*!(\[{]*(?:[\w$]+(?:\??\.|->|::))*[A-Za-z_][a-z_][A-Za-z_]*+\d{0,3}!?[(\[<{].*"
)
_SYNTAX = r"\|\||&&|=>|==.*\w|\]\(|\(\)|\)[.;{]|^[?!]\w+$|^!\d|^\d+\*[a-z]+\.|^[a-z_]\w*=\w|,\w+:"


def is_reference(value: str) -> bool:
    sample = value[:200]
    return bool(
        re.search(_INTERPOLATED, sample) or re.fullmatch(_SLOTS, sample) or is_public(sample)
    )


def is_public(value: str) -> bool:
    return bool(re.fullmatch(_PUBLIC, value[:200]))


def is_code(value: str) -> bool:
    return bool(re.fullmatch(_CODE, value[:200]) or re.search(_SYNTAX, value[:200]))
