"""How far one person is in one lesson."""

from dataclasses import dataclass
from datetime import datetime

from playground.apps.lessons.catalogue import ListedLesson
from playground.apps.lessons.lesson import Step
from playground.apps.lessons.models import Progress


@dataclass(frozen=True)
class LessonProgress:
    entry: ListedLesson
    progress: Progress | None

    @property
    def steps(self) -> list[tuple[Step, bool]]:
        done = self.progress.steps if self.progress else []
        return [(step, step.key in done) for step in self.entry.lesson.steps]

    @property
    def done_count(self) -> int:
        return sum(done for _step, done in self.steps)

    @property
    def current(self) -> Step | None:
        return next((step for step, done in self.steps if not done), None)

    @property
    def finished_at(self) -> datetime | None:
        return self.progress.finished_at if self.progress else None
