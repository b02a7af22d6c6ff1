import PIL.Image
import pytest


@pytest.fixture
def put(tmp_path):
    """put("a/1.png", ...) writes small frames, and returns the folder that they lie below."""

    def write(*names, size=(20, 16)):
        for name in names:
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            PIL.Image.new("RGB", size, (200, 120, 80)).save(tmp_path / name)
        return tmp_path

    return write
