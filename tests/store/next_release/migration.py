"""A migration that only the tests and the kills have. It adds a table, fills it, and rebuilds a
table that others refer to. Whoever loads it has raised `versions.CURRENT` by one."""

import sqlalchemy as sa
from alembic import op

from tlpdesk.store import versions

revision = f"tlp{versions.CURRENT}"
down_revision = f"tlp{versions.CURRENT - 1}"


def upgrade():
    op.create_table("lengths", sa.Column("passage", sa.Integer), sa.Column("length", sa.Integer))
    op.execute("INSERT INTO lengths SELECT pk, length(text) FROM passages")
    with op.batch_alter_table("passages") as table:
        table.alter_column("heading", nullable=True)
