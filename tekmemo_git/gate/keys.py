"""Private keys and signed web tokens."""

import re
from collections.abc import Iterator

from tekmemo_git.gate.hit import Hit
from tekmemo_git.gate.values import from_base64, is_placeholder, is_random

_HEADER = r"-{4,5} ?BEGIN[ A-Z0-9]{0,24} (?:PRIVATE KEY(?: BLOCK)?|OpenVPN Static key V1) ?-{4,5}"
# Between the header and the key: optional fields, line breaks and a string literal's marks.
_FIELD = r"(?:Proc-Type|DEK-Info|Version|Comment):[^\n\\]{0,100}+"
_BREAK = r"\\{1,4}[nr]|&#(?:1[03]|x[AD]);|<br ?/?>|b[\"']"
_FILLER = rf"(?>(?:{_FIELD}|{_BREAK}|[\s\"'`+,.#/*>\\]){{0,200}})"
_BASE64_LINE = r"[A-Za-z0-9+/=]{16,}+"
_PEM = rf"{_HEADER}{_FILLER}(?P<key>(?>(?:{_BASE64_LINE}{_FILLER}){{1,400}}))"
_FOOTER = r"[A-Za-z0-9+/=\s\\]{0,40}-{4,5} ?END[ A-Z0-9]{0,40}-{4,5}"

# Keys with no header in sight: an anchor, and a pattern whose group `key` is the secret.
_BARE = (
    ("IBAAK", r"(?P<key>MII[\w+/]{3}IBAAK[BC][\w+/=]{40,})"),  # PKCS #1
    ("IBADANBgkqhkiG9w0BAQEFAAS", r"(?P<key>MII[\w+/]{3}IBADANBgkqhkiG9w0BAQEFAAS[\w+/=]{20,})"),
    ("MC4CAQAwBQYDK2V", r"(?P<key>MC4CAQAwBQYDK2V[\w+/=]{40,})"),  # Ed25519, X25519
    ("Private-Lines:", r"Private-Lines: \d+\s+(?P<key>(?:[\w+/=]{20,}+\s*){1,100})"),  # PuTTY
    ('"kty"', r'"[dk]": ?"(?P<key>[\w-]{40,})'),  # A JSON Web Key
    ("<RSAKeyValue>", r"<D>(?P<key>[\w+/=]{40,})"),  # .NET
)
_ENCODED_PEM = r"LS0tLS1CRUdJTi[\w+/=]{100,}"
_JWT = r"eyJ(?<![\w-]eyJ)[\w-]{10,}+={0,2}\.(?P<claims>[\w-]{10,}+)={0,2}\.(?P<mac>[\w-]{20,})"


def find_private_keys(text: str) -> Iterator[Hit]:
    if "PRIVATE KEY" in text or "OpenVPN Static" in text:
        for found in re.finditer(_PEM, text):
            if _is_key_material(found["key"]):
                footer = re.compile(_FOOTER).match(text, found.end())
                end = footer.end() if footer else found.start("key") + len(found["key"].rstrip())
                yield Hit("private-key", found.start(), end)
    for anchor, pattern in _BARE:
        for found in re.finditer(pattern, text) if anchor in text else ():
            if _is_key_material(found["key"]):
                yield Hit("private-key", *found.span("key"))
    for found in re.finditer(_ENCODED_PEM, text) if "LS0tLS1CRUdJTi" in text else ():
        if "PRIVATE KEY" in from_base64(found[0][:44]):
            yield Hit("private-key", *found.span())


def find_jwts(text: str) -> Iterator[Hit]:
    for found in re.finditer(_JWT, text) if "eyJ" in text else ():
        if is_random(found["mac"], 20) and not _is_sample(from_base64(found["claims"])):
            yield Hit("jwt", *found.span())


def _is_key_material(body: str) -> bool:
    """The first line of many formats is fixed, so any line may be the random one."""
    lines = re.findall(r"[\w+/=-]{16,}", body[:1000])
    stretches = (line[start : start + 64] for line in lines for start in range(0, len(line), 64))
    cut_short = len(body) < 100 and is_placeholder(body)
    return not cut_short and any(is_random(stretch, 32) for stretch in stretches)


def _is_sample(claims: str) -> bool:
    """The claims that jwt.io, PyJWT's manual and a local Supabase sign."""
    return any(each in claims for each in ('"John Doe"', '"some":"payload"', '"supabase-demo"'))
