"""A folder's DICOM files, as the parts of one study and in its order."""

import re
from collections import Counter
from pathlib import Path

from capsight.errors import InputError
from capsight.frames.dicom.header import VIDEO, Header, NoFrames, read_header
from capsight.frames.dicom.instances import Broken, Instance, Movie, Stills
from capsight.frames.limits import PastLimit
from capsight.frames.source import DamagedFrame


def open_instance(folder: Path, name: str, header: Header) -> Stills | Movie:
    return (Movie if header.syntax in VIDEO else Stills)(folder, name, header)


def instances_in(folder: Path, names: list[str]) -> list[Instance]:
    """By series, then instance number, then name. Every count but the last is exact."""
    headers: dict[str, Header] = {}
    faults: set[str] = set()
    for name in names:
        try:
            headers[name] = read_header(folder / name)
        except NoFrames:
            continue
        except DamagedFrame:
            faults.add(name)
    _refuse_mixture(folder, list(headers.values()))
    # A file that cannot be read is a lost frame if it is named like a frame, and else a stray.
    patterns = {_pattern(name) for name in headers}
    lost = {name for name in faults if _pattern(name) in patterns or name.lower().endswith(".dcm")}
    instances: list[Instance] = []
    for name in _ordered([name for name in names if name in headers or name in lost], headers):
        if instances:
            instances += _closing(instances[-1])
        if name in lost:
            instances.append(Broken(name))
            continue
        try:
            instances.append(open_instance(folder, name, headers[name]))
        except PastLimit:
            raise
        except InputError:
            instances.append(Broken(name))
    if instances and not instances[-1].count:
        instances += _closing(instances[-1])
    return instances


def _closing(instance: Instance) -> list[Broken]:
    """A damaged frame for a file's missing end, unless its last frame already is one."""
    if isinstance(instance, Movie):
        instance.count_frames()
    if instance.whole:
        return []
    if isinstance(instance, Stills) and instance.count >= instance.header.declared_count:
        return []
    return [Broken(instance.name)]


def _pattern(name: str) -> str:
    return re.sub(r"\d+", "0", name.rpartition("/")[2].lower())


def _ordered(names: list[str], headers: dict[str, Header]) -> list[str]:
    """A file without a header follows the one before it by name."""
    series: dict[str, int] = {}
    places, place = {}, (-1, 0, 0)
    for name in names:
        if header := headers.get(name):
            rank = series.setdefault(header.series, len(series))
            place = (header.series_number, rank, header.instance_number)
        places[name] = place
    return sorted(names, key=places.__getitem__)


def _refuse_mixture(folder: Path, headers: list[Header]) -> None:
    studies = Counter(header.study for header in headers)
    # Some converters give every single frame a study of its own.
    converted = len(studies) == sum(header.declared_count for header in headers)
    if len({header.patient for header in headers}) > 1 or (len(studies) > 1 and not converted):
        raise InputError(
            f"{folder}: its DICOM files belong to more than one patient or study. "
            "Give each study a folder of its own, or name the files to `capsight batch`."
        )
