import os
import queue
import signal
import sys

import pytest

from tlpdesk.formats.inputs import ReadOptions
from tlpdesk.jobs import tasks
from tlpdesk.jobs.child import Failure, Result, start_job
from tlpdesk.progress import Update
from tlpdesk.project.renewing import Renewal


@pytest.fixture
def importing(project):
    def start(path, options=ReadOptions()):  # noqa: B008
        events = queue.Queue()
        arguments = (
            tasks.Handle(project.location, "lead"),
            [(path, options)],
            None,
            False,
            Renewal(),
        )
        return start_job(tasks.import_files, arguments, events.put), events

    return start


def last(events):
    while isinstance(event := events.get(timeout=60), Update):
        pass
    return event


def test_a_job_reports_progress_and_then_its_result(project, write, importing):
    _child, events = importing(write("a.txt", "pump leak"))
    assert events.get(timeout=60).message == "Reading a.txt"
    assert isinstance(last(events), Result)
    assert [passage.text for passage in project.passages] == ["pump leak"]


def test_a_users_fault_has_no_trace_and_a_bug_has_one(write, importing):
    fault = last(importing(write("a.txt", ""))[1])
    assert ("no text" in fault.message, fault.trace) == (True, "")
    assert "AttributeError" in last(importing(write("b.txt", "pump"), None)[1]).trace


@pytest.mark.skipif(sys.platform == "win32", reason="needs a named pipe")
@pytest.mark.parametrize("cancelled", [True, False])
def test_a_stuck_job_can_be_cancelled_and_a_killed_one_is_reported(tmp_path, importing, cancelled):
    os.mkfifo(tmp_path / "never.txt")
    child, events = importing(tmp_path / "never.txt")
    events.get(timeout=60)
    if cancelled:
        child.cancel()
        assert events.empty()
    else:
        os.kill(child.pid, signal.SIGKILL)
        assert last(events) == Failure(
            "The background work stopped unexpectedly, perhaps for lack of memory.", fatal=True
        )
    with pytest.raises(ProcessLookupError):
        os.kill(child.pid, 0)
