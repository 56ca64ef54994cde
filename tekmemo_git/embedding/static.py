"""Static models: a table with a vector for each token."""


def load_static(name: str, download: bool) -> None:
    return None
