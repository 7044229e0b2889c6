"""Labs and their runs, as data that `json.dumps` accepts."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict
from typing import Any

from verify.labs.lab import Lab
from verify.labs.parameters import Value
from verify.labs.results import Result

SCHEMA = 1


def labs_data(labs: Iterable[Lab]) -> dict[str, Any]:
    return {"schema": SCHEMA, "labs": [_describe(lab) for lab in labs]}


def run_data(lab: Lab, seed: int, values: Mapping[str, Value], result: Result) -> dict[str, Any]:
    return {"schema": SCHEMA, "lab": _describe(lab), "seed": seed, "values": dict(values), **asdict(result)}


def _describe(lab: Lab) -> dict[str, Any]:
    described = {name: value for name, value in asdict(lab).items() if name != "experiment"}
    for fields, parameter in zip(described["parameters"], lab.parameters, strict=True):
        fields["whole"] = parameter.is_whole
    return described
