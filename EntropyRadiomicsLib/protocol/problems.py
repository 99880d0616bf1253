"""Why settings were refused, in a user's terms."""

import reprlib
from collections.abc import Iterable, Iterator
from typing import Any, get_args

from pydantic import BaseModel, ValidationError

from EntropyRadiomicsLib.core.wording import suggestion


def explain(error: ValidationError, model: type[BaseModel]) -> str:
    """Write one line for each faulty setting."""
    lines, problems = [], error.errors()[:20]
    # pydantic does not count a faulty item, and so may call its list too short as well.
    holders = {problem["loc"][:depth] for problem in problems for depth in range(len(problem["loc"]))}
    for problem in problems:
        if problem["type"] == "too_short" and problem["loc"] in holders:
            continue
        place = ".".join(map(str, problem["loc"]))
        if problem["type"] == "extra_forbidden":
            *section, key = problem["loc"]
            lines.append(f"- {place} is not a setting. {suggestion(str(key), _keys(model, section))}".rstrip())
        elif problem["type"] == "value_error":
            lines.append(f"- {place or 'protocol'}: {problem['msg'].removeprefix('Value error, ')}")
        elif problem["type"] == "tuple_type":
            lines.append(f"- {place} is {reprlib.repr(problem['input'])}. Give a list, in square brackets.")
        else:
            lines.append(f"- {place} is {reprlib.repr(problem['input'])}. {problem['msg']}.")
    return "\n".join(lines)


def sections(annotation: Any) -> Iterator[type[BaseModel]]:
    """The settings models in a field's type."""
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation
    for argument in get_args(annotation):
        yield from sections(argument)


def _keys(model: type[BaseModel], section: Iterable[str | int]) -> list[str]:
    for part in section:
        if part in model.model_fields:
            model = next(sections(model.model_fields[str(part)].annotation), model)
    return list(model.model_fields)
