"""The node that stands for a git identity."""

PROFILE = "user_profile"


def person(identity: str) -> tuple[str, str]:
    """The key and name of the node of `Name <email>`."""
    name, _, email = identity.removesuffix(">").partition("<")
    word = "_".join((email.strip() or name).lower().split())
    key = "user_" + "".join(filter(str.isprintable, word))[:190]
    return key, name.strip() or email
