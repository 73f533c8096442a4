"""The lessons there are: the course, then a team's own. A broken file costs only its own lesson."""

import re
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

from playground.apps.lessons.lesson import Lesson, read_lesson
from playground.core import jsontext
from playground.core.phrases import InputError, Phrase, _

COURSE = Path(__file__).with_name("course")
EXAMPLE_FILE = Path(__file__).with_name("example.toml")
LESSON_BYTES = 500_000
# Pages under /learn/ that are not lessons.
_RESERVED = ("comparison", "progress")
# The number only sets the order.
_FILE_NAME = re.compile(r"(?:\d+[-_])?([\w-]{1,80})")


@dataclass(frozen=True)
class ListedLesson:
    slug: str
    number: int
    lesson: Lesson
    is_teams: bool


@dataclass(frozen=True)
class Broken:
    path: Path
    cause: Phrase
    slug: str = ""


@dataclass
class Catalogue:
    entries: dict[str, ListedLesson] = field(default_factory=dict)
    broken: list[Broken] = field(default_factory=list)

    def after(self, entry: ListedLesson) -> ListedLesson | None:
        return next((later for later in self.entries.values() if later.number > entry.number), None)


def read_catalogue(team_folder: str = "") -> Catalogue:
    """Reads the folders afresh, so an author sees a change on reloading the page."""
    catalogue = Catalogue()
    for folder in (COURSE, Path(team_folder).expanduser()) if team_folder else (COURSE,):
        try:
            paths = [path for path in folder.iterdir() if _is_lesson_file(path)]
        except OSError as error:
            catalogue.broken.append(Broken(folder, _unreadable(error)))
            continue
        for path in sorted(paths, key=_order):
            _add(catalogue, path, is_teams=folder is not COURSE)
    return catalogue


def _is_lesson_file(path: Path) -> bool:
    return path.suffix.lower() == ".toml" and not path.name.startswith(".")


def _order(path: Path) -> tuple[float, str]:
    number = re.match(r"\d+", path.name)
    return int(number[0]) if number else float("inf"), path.name


def _add(catalogue: Catalogue, path: Path, is_teams: bool) -> None:
    named = _FILE_NAME.fullmatch(path.stem)
    slug = named[1] if named else ""
    try:
        if not slug:
            raise InputError(_("Name the file with up to 80 letters, digits, hyphens and underscores."))
        if slug in catalogue.entries or slug in _RESERVED:
            raise InputError(_("The address /learn/%(slug)s/ is taken. Rename the file.", slug=slug))
        facts = path.stat()
        if facts.st_size > LESSON_BYTES:
            raise InputError(_("A lesson file can have at most %(limit)s bytes.", limit=f"{LESSON_BYTES:,}"))
        lesson = _read(path, facts.st_mtime_ns, facts.st_size)
    except InputError as error:
        catalogue.broken.append(Broken(path, error.message, slug))
    except OSError as error:
        catalogue.broken.append(Broken(path, _unreadable(error), slug))
    else:
        catalogue.entries[slug] = ListedLesson(slug, len(catalogue.entries) + 1, lesson, is_teams)


@lru_cache(maxsize=1024)
def _read(path: Path, _changed_at: int, _size: int) -> Lesson:
    return read_lesson(jsontext.decode(path.read_bytes()))


def _unreadable(error: OSError) -> Phrase:
    return _("It cannot be read: %(cause)s.", cause=error.strerror or "")
