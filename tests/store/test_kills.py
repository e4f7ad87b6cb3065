import subprocess
import sys
from pathlib import Path

import pytest

KILLS = Path(__file__).parents[2] / "benchmarks" / "kills.py"


@pytest.mark.skipif(sys.platform == "win32", reason="it forks")
def test_a_kill_loses_no_acknowledged_edit_and_leaves_no_half_step():
    command = [sys.executable, KILLS, "--kills", "10", "--passages", "80"]
    ended = subprocess.run(command, capture_output=True, text=True, timeout=300)
    assert (ended.returncode, ended.stderr) == (0, "")
    assert ended.stdout.splitlines()[-1].startswith("all | 10 |")
