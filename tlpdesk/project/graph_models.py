"""Which model's predictions the knowledge graph shows."""

import msgspec

from tlpdesk.corpus.categories import CLASSIFIER
from tlpdesk.models.run import Run
from tlpdesk.project.models import role_setting
from tlpdesk.store import predictions, rows
from tlpdesk.store.database import Connection


def ranked_models(db: Connection) -> list[str]:
    """Whose predictions the graph prefers: the chosen model's, the latest's, then imported ones.
    A model that finds no relations comes last, or it would hide the others' facts."""
    runs = [msgspec.json.decode(row["summary"], type=Run) for row in rows.all_rows(db, "runs")]
    chosen = rows.get_setting(db, role_setting(False))
    # Runs that came out alike share a name, which takes the best of their ranks.
    ordered = sorted(((not run.relates, run.id != chosen, -run.number), run.name) for run in runs)
    ranks = {name: rank for rank, name in reversed(ordered)}
    taggers = (name for name in predictions.prediction_models(db) if name != CLASSIFIER)
    return sorted(taggers, key=lambda name: ranks.get(name, (False, True, 0)))
