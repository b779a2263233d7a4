"""The one door from the add-in's VBA. It never raises: a failure is part of the reply."""

from functools import cache
from typing import Any

from sheetminer.excel.edition import check_edition
from sheetminer.excel.log import explain

_VALUE_ERROR = 2015


@cache
def ribbon() -> Any:
    """The Ribbon of the Excel that this process serves. It is imported late, so no formula waits for it."""
    from sheetminer.excel.ribbon.steps import Ribbon

    return Ribbon()


def respond(built: str, topic: str, request: Any) -> Any:
    """Text for the ribbon, or rows for a formula.

    Every edition must keep this signature and the form of a refusal, so that an old add-in can be told.
    """
    if topic == "ping":
        return "alive"
    try:
        check_edition(built)
        if topic == "ribbon":
            return ribbon().next_step(*request)
        if topic in ("seal", "removal", "fingerprint"):
            from sheetminer.excel.ribbon import removal

            asked = {"seal": removal.seal, "fingerprint": removal.fingerprint}
            return asked[topic](request) if topic in asked else removal.question(*request)
        from sheetminer.excel.worksheet.on_sheet import calculate

        return calculate(*request)
    except Exception as error:
        if topic != "formula":
            from sheetminer.excel.ribbon.replies import say

            return say(explain(error))
        return [[explain(error) if request[0] == "SM_WHY" else _VALUE_ERROR]]
