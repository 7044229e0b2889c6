"""Judges claims about reinforcement learning, audits their assumptions, and reports what it found.

Each name is imported on first use, so that the command line starts fast.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from verify.auditing import audit as audit
    from verify.checking.running import check as check
    from verify.findings import Status as Status
    from verify.findings import Verdict as Verdict
    from verify.judging import judge as judge
    from verify.replaying import replay as replay
    from verify.running import run as run

_HOMES = {
    "Status": "findings",
    "Verdict": "findings",
    "audit": "auditing",
    "check": "checking.running",
    "judge": "judging",
    "replay": "replaying",
    "run": "running",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'verify' has no attribute '{name}'")
    return getattr(import_module(f"verify.{_HOMES[name]}"), name)
