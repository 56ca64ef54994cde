"""Made-up secrets and look-alikes, expanded from templates so that none is stored.

A template file has one case a line, under a `[secrets]` or a `[look-alikes]` heading. `⏎` is a line
break. `«hex:32»` is 32 random characters of an alphabet below, `«»` is nothing and only parts a
literal, and the other slots are the functions in `_MAKERS`.
"""

import base64
import json
import random
import re
import string
import textwrap
import uuid
from pathlib import Path

TEMPLATES = Path(__file__).parent / "gate_templates"

_B62 = string.ascii_letters + string.digits
_ALPHABETS = {
    "b62": _B62,
    "b64": _B62 + "+/",
    "url": _B62 + "-_",
    "sym": _B62 + "!#%^*-_+",
    "hex": "0123456789abcdef",
    "HEX": "0123456789ABCDEF",
    "b32": string.ascii_lowercase + "234567",
    "b36": string.ascii_lowercase + string.digits,
    "B36": string.ascii_uppercase + string.digits,
    "abc": string.ascii_letters,
    "num": string.digits,
}
_WORDS = re.findall(r"\w+", "harbor maple falcon winter copper tiger violet orbit canyon biscuit")


def _encoded(text):
    return base64.b64encode(text.encode()).decode()


def _chosen(rng):
    """A password as people make them up."""
    first, second = rng.sample(_WORDS, 2)
    number, mark = rng.randrange(10, 2030), rng.choice("!#*")
    leet = first.title().replace("o", "0").replace("e", "3").replace("i", "1")
    shapes = ("{0}{2}{3}", "{0}{1}{2}", "{4}{3}{1}{2}", "{0}-{1}-{2}", "{5}{2}{3}")
    return rng.choice(shapes).format(first.title(), second.title(), number, mark, leet, first)


def _jwt(rng):
    parts = ({"alg": "HS256", "typ": "JWT"}, {"sub": _draw(rng, "b36", 9), "exp": 1893456000})
    encoded = [base64.urlsafe_b64encode(json.dumps(part).encode()).decode() for part in parts]
    return ".".join([*(part.rstrip("=") for part in encoded), _draw(rng, "url", 43)])


_MAKERS = {
    "": lambda rng: "",
    "pw": _chosen,
    "pw64": lambda rng: _encoded(_chosen(rng)),
    "basic": lambda rng: _encoded(f"deploy:{_draw(rng, 'b62', 16)}"),
    "phrase": lambda rng: "-".join(rng.sample(_WORDS, 4)),
    "uuid": lambda rng: str(uuid.UUID(int=rng.getrandbits(128), version=4)),
    "jwt": _jwt,
    "pem": lambda rng: textwrap.fill(base64.b64encode(rng.randbytes(400)).decode(), 64),
}


def _draw(rng, alphabet, length):
    return "".join(rng.choices(_ALPHABETS[alphabet], k=length))


def expand(template, rng):
    def fill(slot):
        name, _, length = slot[1].partition(":")
        return _draw(rng, name, int(length)) if length else _MAKERS[name](rng)

    return re.sub("«(.*?)»", fill, template).replace("⏎", "\n")


def cases(name, draws):
    """(is it a secret, template, text) for each template in a file, `draws` times over."""
    rng, is_secret = random.Random(name), True
    for line in (TEMPLATES / f"{name}.txt").read_text(encoding="utf-8").splitlines():
        if line in ("[secrets]", "[look-alikes]"):
            is_secret = line == "[secrets]"
        elif line:
            yield from ((is_secret, line, expand(line, rng)) for _ in range(draws))
