"""What the commands do for Windows, as far as another system can show it."""

import io
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from tlpdesk import UserError, errors
from tlpdesk.cli import options
from tlpdesk.cli.main import main

WINDOWS = SimpleNamespace(platform="win32")


def test_wildcards_are_expanded_and_brackets_are_not(monkeypatch, tmp_path):
    monkeypatch.setattr(options, "sys", WINDOWS)
    monkeypatch.chdir(tmp_path)
    for name in ("b.txt", "a.txt", "a1.csv", "a[1].csv"):
        Path(name).touch()
    found = options.expanded(["*.txt", "a[1].csv", "*.pdf"])
    assert found == ["a.txt", "b.txt", "a[1].csv", "*.pdf"]


def test_a_file_that_is_open_elsewhere_gets_a_remedy(monkeypatch):
    monkeypatch.setattr(errors, "sys", WINDOWS)
    with pytest.raises(UserError, match="denied. If another"), errors.file_errors("a.xlsx"):
        raise PermissionError(13, "Denied")


def test_a_pipe_gets_utf8_whatever_the_code_page(monkeypatch, tmp_path):
    pipe = io.TextIOWrapper(io.BytesIO(), "cp1252", write_through=True)
    monkeypatch.setattr(sys, "stderr", pipe)
    with pytest.raises(SystemExit):
        main(["agree", str(tmp_path / "焊接.tlp")])
    assert "焊接".encode() in pipe.buffer.getvalue()
