"""One finding of the audit: the passage as it is and as it would be, and why."""

from tlpdesk.gui.controls import column
from tlpdesk.gui.desk import Desk
from tlpdesk.gui.passage.scene import Scene
from tlpdesk.gui.passage.view import PassageView
from tlpdesk.gui.review.card import TEXT_SIZE, Card
from tlpdesk.i18n import _, ngettext
from tlpdesk.project.audit import Finding


class FindingCard(Card):
    def __init__(self, desk: Desk) -> None:
        super().__init__(desk, PassageView(TEXT_SIZE))
        self.story.setProperty("role", "strong")
        self.setLayout(column(self.card))

    def present(self, finding: Finding) -> None:
        # Another of its findings may have been fixed since.
        passage = next(iter(self._desk.passages([finding.passage.id])), finding.passage)
        now, fix = passage.annotation, finding.fix
        fixed = fix.apply(now)
        self.view.set_scene(
            Scene(
                passage.text,
                now.words or self._desk.cut(passage.text),
                now.spans,
                labels=self._desk.labels,
                flagged=frozenset(s for s in (*now.spans, *fixed.spans) if s.key in fix.spans),
                caption=_("Now"),
                versions=[(_("With the fix"), fixed.spans)],
            )
        )
        self.view.select(fix.reach, show=fix.reach[0])
        details = list(finding.reasons)
        if lost := len(now.relations) - len(fixed.relations):
            words = ngettext("{n} relation goes with it.", "{n} relations go with it.", lost)
            details.append(words.format(n=lost))
        self.describe(passage, [str(finding)], details)
