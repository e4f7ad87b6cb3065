"""The filters of a search, and the options of a ranked one."""

from collections.abc import Mapping, Sequence

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QComboBox, QDoubleSpinBox, QWidget

from tlpdesk.corpus.annotation import State
from tlpdesk.gui import theme
from tlpdesk.gui.controls import choice, row, set_options, tooltip
from tlpdesk.gui.theme import M
from tlpdesk.i18n import _
from tlpdesk.search.request import DEFAULT_SOURCES, MODELS, SOURCES, THRESHOLD, Filter


class FilterBar(QWidget):
    """`column_chosen` asks for the values of a metadata column."""

    changed = Signal()
    column_chosen = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        states = [(name, state.value) for state, (name, *_look) in theme.STATES.items()]
        self.state = choice(_("State"), [(_("Any state"), ""), *states])
        self.label, self.annotator = choice(_("Label")), choice(_("Annotator"))
        self.column, self.value = choice(_("Metadata")), choice(_("Value"))
        self.value.setEditable(True)
        self.value.setInsertPolicy(QComboBox.InsertPolicy.NoInsert)
        self.value.setCompleter(None)  # type: ignore[arg-type]
        self.value.setToolTip(tooltip(_("A value, or one of < <= > >= != ~ (holds) and a value.")))
        if typed := self.value.lineEdit():
            typed.setPlaceholderText(_("A value, or > 500"))
        self.value.setEnabled(False)
        boxes = (self.label, self.annotator, self.state, self.column, self.value)
        self.setLayout(row(*((box, 1) for box in boxes)))
        for box in (self.label, self.annotator, self.state):
            box.currentIndexChanged.connect(self.changed)
        self.column.currentIndexChanged.connect(self._take_column)
        self.value.editTextChanged.connect(self.changed)

    def offer(
        self, labels: Sequence[str], people: Sequence[str], sources: Mapping[str, list[str]]
    ) -> None:
        columns = list({name: None for names in sources.values() for name in names})
        for box, anything, names in (
            (self.label, _("Any label"), labels),
            (self.annotator, _("Anyone's work"), people),
            (self.column, _("Any metadata"), columns),
        ):
            set_options(box, [(anything, ""), *((name, name) for name in names)])
        for box in (self.column, self.value):
            box.setVisible(bool(columns))

    def offer_values(self, values: Sequence[str]) -> None:
        typed = self.value.currentText()
        self.value.blockSignals(True)
        self.value.clear()
        # A value that starts with a sign of its own must not read as a comparison.
        self.value.addItems(
            ["", *("=" * value.startswith(tuple("<>=!~")) + value for value in values)]
        )
        self.value.setEditText(typed)
        self.value.blockSignals(False)

    def _take_column(self) -> None:
        self.value.clear()
        self.value.setEnabled(bool(name := self.column.currentData()))
        if name:
            self.column_chosen.emit(name)

    def filter(self) -> Filter:
        state, name = self.state.currentData(), self.column.currentData()
        value = self.value.currentText().strip()
        return Filter(
            self.label.currentData() or "",
            State(state) if state else None,
            self.annotator.currentData() or "",
            ((name, value),) if name and value else (),
        )


class RankingOptions(QWidget):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.model = choice(_("Ranking"), [(title, name) for name, title in MODELS.items()])
        self.model.setMinimumContentsLength(13)
        self.model.currentIndexChanged.connect(self.changed)
        self.sources = {name: QCheckBox(title) for name, (title, _about) in SOURCES.items()}
        for name, box in self.sources.items():
            box.setChecked(name in DEFAULT_SOURCES)
            box.setToolTip(tooltip(SOURCES[name][1]))
            box.toggled.connect(self.changed)
        self.threshold = QDoubleSpinBox(minimum=0.3, maximum=1, singleStep=0.01, value=THRESHOLD)
        self.threshold.setAccessibleName(_("The least cosine of a word that the vectors add"))
        self.threshold.setToolTip(tooltip(self.threshold.accessibleName()))
        self.threshold.setPrefix(_("Vectors from") + " ")
        self.threshold.setEnabled(self.sources["vectors"].isChecked())
        self.threshold.valueChanged.connect(self.changed)
        self.sources["vectors"].toggled.connect(self.threshold.setEnabled)
        self.setLayout(row(self.model, *self.sources.values(), None, self.threshold, gap=M))

    def expand(self) -> tuple[str, ...]:
        return tuple(name for name, box in self.sources.items() if box.isChecked())
