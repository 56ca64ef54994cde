"""The refs that are ours."""

SHARED = "refs/memo/main"
PENDING = "refs/memo-local/pending"
TRACKING_PREFIX = "refs/memo-remotes/"
FOLLOWED_PREFIX = "refs/memo-followed/"


def tracking_ref(remote: str) -> str:
    return f"{TRACKING_PREFIX}{remote}/main"


def tracking_tips(refs: dict[str, str]) -> dict[str, str]:
    return {
        name: tip
        for name, tip in refs.items()
        if name.startswith(TRACKING_PREFIX) and name.endswith("/main")
    }


def followed_tips(refs: dict[str, str]) -> dict[str, str]:
    return {ref: tip for ref, tip in refs.items() if ref.startswith(FOLLOWED_PREFIX)}
