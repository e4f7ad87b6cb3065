"""The other tools' formats that `import` reads, in the order in which they are recognised."""

from tlpdesk.formats.reader import Reader

TOOL_READERS: tuple[Reader, ...] = ()
