"""Values that sit where a secret would, but only point to one, or are safe to publish."""

import re

_FILE_TYPES = "pem|key|crt|pub|p12|pfx|jks|json|ya?ml|txt|env|[jt]sx?|py|html?|php|png|svg|xml|md"

# A variable or a template's slot, anywhere in the value.
_INTERPOLATED = r"\$[{(]|\{\{|#\{|<%|%\(\w+\)|\{[\w.\[\]'\"]*\}|<[\w .:-]+>|\$[A-Z]+_[A-Z]|\\\(\w"
_WHOLE = "|".join(
    (
        r"[$@:&*!](?:[A-Za-z_]+|[A-Z_\d]+|[a-z_\d]+)\d?(?:(?:[.:/-]|->)\w+)*|%\w+%|__\w+__|@\w+@",
        r"\[[\w ]+\]|[A-Z]+\d?(?:_(?:[A-Z]+\d{0,3}|\d+))+",  # [hidden], DB_PASSWORD_2
        rf"(?:~|\.{{0,2}})(?:/[a-z.][\w.-]*){{2,}}/?|\.{{1,2}}/.*|[A-Z]:\\.*",  # A path.
        rf"[\w./-]+\.(?:{_FILE_TYPES})",
        r"(?:\S*\w://|Test[A-Z]|(?:arn|urn|vault|env|file|ref|secret|ssm|kms):|projects/|ENC[\[(]).*",
        r"[\w.+-]+@[a-z\d-]+(?:\.[a-z\d-]+)*\.[a-z]{2,}",  # An email address.
        r"[v^~<>=]*\d+(?:\.\d+)+.*|\d{4}-\d\d-\d\d.*",  # A version or a date.
        r".*(?:\\[dwsx]|\[\^|a-z|0-9\]|\(\?|\.[*+]\)).*|\^.*\$",  # A regular expression.
        # Hashes.
        r"(?:\$(?:\d[a-z]?|y|argon2\w*|apr1|scrypt|pbkdf2[\w-]*|P|S)\$|pbkdf2[_:]|scrypt[:$]).*",
        r"(?i:\{\w+\}|(?:scram-)?sha-?\d+[:$=-]|md5[:\da-f]{32}|h1:).*|\*[\dA-F]{40}",
        # Public keys, publishable keys and addresses.
        r"(?:pk[_.-]|phc_|pub[_-]|sb_publishable_|age1|ssh-|AAAA[BCE][23]|6L[\w-]{7}AAAA).*",
        r"(?:MII[\w+/]{3}(?:ANBg|CCA|KCAQ)|MIGfMA0|MFkwEw|MCowBQ|LS0tLS1CRUdJTi).*|0x[\da-fA-F]{40}",
        r"eyJ[\w-]+\.[\w.-]*|eyJ(?:hbGci|0eXAi)[\w-]*",  # Whether a JWT is real is its own detector's call.
        r"(?:[a-z]+_)?(?:mem|evt|edge)_[\da-f]{16}",  # Our own ids.
    )
)
# Unquoted, these are names and expressions: settings.db2, newPassword1, fetch(user2).
_CODE = (
    r"[&*!(\[]*[A-Za-z_$]\w*(?:(?:\??\.|->|::)[A-Za-z_]\w*)+[!?]?|[a-z_]+(?:[A-Z][a-z]+)*\d?"
    r"|[&*!(\[{]*(?:[\w$]+(?:\??\.|->|::))*[A-Za-z_][a-z_]+(?:[A-Z]+[a-z_]*)*\d{0,3}!?[(\[<{].*"
)
_SYNTAX = r"\|\||&&|=>|==.*\w|\]\(|\(\)|\)[.;{]|^[?!]\w+$|^!\d|,\w+:"


def is_reference(value: str) -> bool:
    sample = value[:200]
    return bool(re.search(_INTERPOLATED, sample) or re.fullmatch(_WHOLE, sample))


def is_code(value: str) -> bool:
    return bool(re.fullmatch(_CODE, value[:200]) or re.search(_SYNTAX, value[:200]))
