"""The built-in lessons, and those in the folder named by DESCENT_LAB_LESSONS."""

import os
import re
import tomllib
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import httpx
from fastapi import FastAPI
from pydantic import ValidationError

from app.api.lessons.facts import Engine, Json
from app.api.lessons.format import Lesson
from app.api.lessons.mistakes import Mistake, inside
from app.api.lessons.rehearsal import rehearse
from descent_lab import content

BUILT_IN = Path(content.__file__).with_name("lessons")


@dataclass
class LessonFile:
    name: str
    path: Path
    lesson: Lesson
    _rehearsed: Json | None = None

    def summary(self) -> Json:
        about = self.lesson.model_dump(exclude={"steps"})
        return {"name": self.name, **about, "length": len(self.lesson.steps)}

    async def rehearsed(self, app: FastAPI) -> Json:
        """Its requests go straight to `app`, and never touch the network."""
        if self._rehearsed is None:
            transport = httpx.ASGITransport(app)
            async with httpx.AsyncClient(transport=transport, base_url="http://app") as client:
                with inside(self.path):
                    steps = await rehearse(self.lesson, Engine(client, app.openapi()))
            self._rehearsed = self.summary() | steps
        return self._rehearsed


def read_lesson(path: Path) -> LessonFile:
    """The name is the file's, less a leading number that only sets the order."""
    try:
        lesson = Lesson.model_validate(tomllib.loads(path.read_text("utf-8-sig")))
    except ValidationError as error:
        first = error.errors()[0]
        unknown = [first["ctx"]["field"]] if first["type"] == "extra_forbidden" else []
        message = first["msg"].removeprefix("Value error, ")
        raise Mistake(message, path, *first["loc"], *unknown) from None
    except UnicodeDecodeError:
        raise Mistake("Save the file as UTF-8.", path) from None
    except tomllib.TOMLDecodeError as error:
        hint = " Put text with backslashes in 'single quotes'." * ("\\" in str(error))
        raise Mistake(f"{error}.{hint}", path) from None
    except OSError as error:
        raise Mistake(f"{error.strerror}.", path) from None
    return LessonFile(re.sub(r"^\d+[-_ ](?=.)", "", path.stem), path, lesson)


def read_folder(folder: Path) -> dict[str, LessonFile]:
    found: dict[str, LessonFile] = {}
    # Editors and macOS leave hidden companions beside a file.
    for path in sorted(folder.glob("[!.]*.toml")):
        file = read_lesson(path)
        if file.name in found:
            raise Mistake(f"{found[file.name].path.name} has the same name. Rename one.", path)
        found[file.name] = file
    return found


@cache
def own_lessons() -> dict[str, LessonFile]:
    folder = os.environ.get("DESCENT_LAB_LESSONS")
    found = read_folder(Path(folder)) if folder else {}
    if folder and not found:
        raise Mistake("There are no .toml files here.", folder)
    return found


@cache
def all_lessons() -> dict[str, LessonFile]:
    """A lecturer's come first, and replace built-in ones of the same name."""
    return own_lessons() | read_folder(BUILT_IN) | own_lessons()


async def check_own_lessons(app: FastAPI) -> None:
    for file in own_lessons().values():
        await file.rehearsed(app)
