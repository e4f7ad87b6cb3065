"""The other tools' formats that `import` reads, in the order in which they are recognised."""

from tlpdesk.formats.brat import is_brat, read_brat
from tlpdesk.formats.reader import Reader
from tlpdesk.formats.tools.conllu import is_conllu, read_conllu
from tlpdesk.formats.tools.doccano import is_doccano, read_doccano
from tlpdesk.formats.tools.huggingface import is_hugging_face, read_hugging_face
from tlpdesk.formats.tools.labelstudio import is_label_studio, read_label_studio
from tlpdesk.formats.tools.prodigy import is_prodigy, read_prodigy
from tlpdesk.formats.tools.webanno import is_webanno, read_webanno
from tlpdesk.formats.tools.yedda import is_yedda, read_yedda
from tlpdesk.i18n import _

TOOL_READERS: tuple[Reader, ...] = (
    Reader("prodigy", _("Prodigy"), (), read_prodigy, is_prodigy),
    Reader("label-studio", _("Label Studio"), (), read_label_studio, is_label_studio),
    Reader(
        "huggingface", _("Hugging Face (tokens, ner_tags)"), (), read_hugging_face, is_hugging_face
    ),
    Reader("doccano", _("doccano"), (".zip",), read_doccano, is_doccano),
    Reader("webanno", _("WebAnno / INCEpTION TSV 3"), (".tsv3",), read_webanno, is_webanno),
    Reader("yedda", _("YEDDA"), (), read_yedda, is_yedda),
    Reader("brat", _("brat"), (".ann",), read_brat, is_brat, binary=True),
    Reader("conllu", _("CoNLL-U"), (".conllu",), read_conllu, is_conllu),
)
