"""What a name promises about its value."""

import re
from functools import lru_cache
from typing import Literal

# People choose passwords and machines make tokens; a "secret" can be either. A "hint" is a name
# that often holds something else, such as a bare `key`.
Promise = Literal["password", "secret", "token", "hint"]

# Every secret-like name holds one of these.
STEMS = (
    "pass",
    "pw",
    "secret",
    "token",
    "key",
    "auth",
    "cred",
    "psk",
    "mnemonic",
    "pepper",
    "_pat",
)

_PASSWORD = (
    r"\w*(?:passw(?:or)?d|passwort|passphrase|pwd)|passcode|passe|masterauth|psk|mnemonic"
    r"|(?:db|bind|store|key|require|ssh|smtp|admin|root|user)?(?:pass|pw)"
)
_SECRET = r"\w*(?:secret|token)s?|credentials?|creds|pepper|pat"
# These make a key a secret even in prose, and are the only words seen fused with it.
_KEY_KINDS = (
    "api|access|secret|priv|private|app|auth|master|license|account|encryption|signing|admin"
    "|login|recovery|unseal"
)
_KEY = rf"(?:\w*(?:{_KEY_KINDS}|client|shared|aes|hmac|pub|public))?keys?"


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# Before `key` or `token`, these say that it identifies something and opens nothing.
_HARMLESS = _words("""
    public pub publishable site host gpg pgp verify verification recipient anon
    cache idempotency idempotence dedup dedupe primary foreign partition sort row range shard unique
    object s3 file blob index lookup map hash routing message translation i18n locale react
    project issue item node record entry lock trace correlation request task job build asset content
    resource document doc event group query field column config metadata state restore product
    page next prev previous continuation pagination cursor sync resume cancel cancellation change
    aggregate entity tenant dataset kms websocket socket csrf xsrf authenticity contract
""")
# After the secret word, these say that the value is a fact about the secret.
_ABOUT = _words("""
    id ids name names path file filename dir url uri endpoint arn ref reference env var header field
    hash hashed digest sha sha1 sha256 sha512 md5 checksum fingerprint thumbprint integrity etag
    type kind format pattern regex prefix suffix length len size version label hint placeholder
    address addr contract alias identifier uuid guid commit rev revision public pub salt nonce iv
    chars charset alphabet characters algorithm encrypted policy error message template
""")
# After the secret word, these only tell one secret from another.
_VARIANTS = _words("""
    prod production staging stage dev live test ci qa local old new current primary secondary backup
    value val base str string hex b raw plain text bytes data v default override confirmation
""")


@lru_cache(maxsize=4096)
def promise_of(name: str, word_before: str) -> Promise | None:
    """`word_before` is what prose puts ahead of the name, as in "public key"."""
    words = [word.lower() for word in re.findall(r"[A-Z]+(?![a-z])\d*|[A-Z]?[a-z]+\d*", name)]
    for at in reversed(range(len(words))):
        promise = _promise(words[at].rstrip("0123456789"), words[:at], word_before)
        if promise or words[at] in _ABOUT or re.fullmatch(f"{_KEY}|{_SECRET}", words[at]):
            variants = all(word.rstrip("0123456789") in _VARIANTS for word in words[at + 1 :])
            return promise if variants or name.isupper() or not promise else "hint"
    return None


def _promise(word: str, before: list[str], word_before: str) -> Promise | None:
    if {"hashed", "encrypted", "sealed"}.intersection(before):
        return None
    if re.fullmatch(_PASSWORD, word):
        return "password"
    if word in ("auth", "authorization"):
        return "token" if before else "hint"
    if not re.fullmatch(f"{_KEY}|{_SECRET}", word):
        return None
    fused = re.sub(r"(?:key|token)s?$", "", word)
    qualifier = fused or (before[-1] if before else word_before)
    if "secret" not in word and (qualifier in _HARMLESS or "public" in before):
        return None
    bare_key = word in ("key", "keys") and not before and not re.fullmatch(_KEY_KINDS, qualifier)
    return "secret" if "secret" in word else "hint" if bare_key else "token"
