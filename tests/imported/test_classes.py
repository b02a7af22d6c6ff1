import pytest

from capsight import InputError
from capsight.imported.classes import class_labels


def test_health_and_landmarks_are_not_diseases():
    normal = ["Normal clean mucosa", "__background__", "No Findings", "non_ulcer", "Z-line"]
    diseases = ["ULCER", "non-specific inflammation", "AVM", "Foreign  Body", "foreign_body"]
    assert class_labels(normal + diseases, None) == (
        *["normal"] * 5,
        *("ulcer", "non-specific inflammation", "AVM", "foreign body", "foreign body"),
    )


def test_the_user_can_keep_a_landmark():
    assert class_labels(["Normal", "n", "pylorus"], ["N"]) == ("normal", "normal", "pylorus")


@pytest.mark.parametrize(
    "names", [["normal"], [""], ["Unreadable"], ["a\x1b[2J"], ["a" * 41], [*map(str, range(101))]]
)
def test_unusable_names_are_refused(names):
    with pytest.raises(InputError, match="--classes"):
        class_labels(names, None)
