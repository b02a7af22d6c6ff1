from tests.reading_room import base, study  # noqa: F401
