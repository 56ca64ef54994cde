import pytest

from tekmemo_git import Memory

TEXTS = {
    "old": "Pin the parser to 1.2.3 until the leak is fixed.",
    "new": "The client needs v2.1.3 or it drops the header.",
    "queue": "Queue jobs in Postgres, because we already run it.",
    "deploy": "Every deployment must pass the smoke tests in our house.",
    "de": "Die Warteschlangen liegen in zwei Häusern.",
    "ru": "Фоновые задачи хранятся в очереди.",
    "es": "Validamos todas las migraciones antes del despliegue.",
    "fr": "Les journaux sont chiffrés chaque nuit.",
    "fi": "Tiedostot tallennetaan tietokantaan öisin.",
}


@pytest.fixture
def memo(repo):
    repo.capture(*({"id": key, "content": text} for key, text in TEXTS.items()))
    return Memory(repo.path)


def found(memo, query, **options):
    return [hit.id for hit in memo.recall(query, **options).results]


@pytest.mark.parametrize("mode", ["lexical", "hybrid"])
def test_a_version_matches_only_itself(model, memo, mode):
    expected = {"2.1.3": ["new"], "v1.2.3": ["old"], "2.1": ["new"], "3.2.1": [], "2.3": []}
    assert {query: found(memo, query, mode=mode) for query in expected} == expected


def test_a_slip_or_another_form_of_a_word_is_found_without_a_model(memo):
    expected = {
        **dict.fromkeys(["postgers", "postgress", "postres", "posrgres", "queueing"], "queue"),
        "deploy": "deploy",
        "Warteschlange": "de",
        "Haus": "de",
        "очередь": "ru",
        "задача": "ru",
        "migración": "es",
        "validar": "es",
        "journal": "fr",
        "chiffrer": "fr",
        "tietokanta": "fi",
    }
    assert {q: found(memo, q) for q in expected} == {q: [key] for q, key in expected.items()}


def test_another_short_word_is_no_slip(memo):
    assert found(memo, "horse") == found(memo, "smile") == []


def test_terse_english_is_not_stemmed_as_another_language(repo, memo):
    repo.remember("Control plane stays on one band of ports.", kind="decision")
    assert found(memo, "plant") == found(memo, "banana") == []
