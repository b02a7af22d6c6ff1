from capsight.datasets.digests import without_digests
from capsight.models.file import load_model


def test_a_studys_card_keeps_everything_but_the_digests():
    card = load_model().card
    small = without_digests(card)
    assert card["training"].keys() - small["training"].keys() == {"frame_digests"}
    assert small | {"training": card["training"]} == card
