"""Proposes which spans and relations are negated, from Chinese and English cue words.

- A ban ("不得", "shall not") or an absence ("未见", "no") negates what follows it, to the end of
  its clause and through lists. Its subject, and the places and owners that it names, are spared.
- A verdict ("leak not found") negates the span or the list before it.
- A relation is negated when an end is, or when it reaches across a ban ("本规范不适用于铸铁").
  One between nested spans never is.
- A fault that is worded negatively ("no power", "无输出") is a fact. So is a span that holds its
  own cue ("未焊透", "not working"): its words say it already.
- A limit ("不得低于 5℃", "shall not exceed") is a requirement on the quantity, so the quantity, the
  bound and their relation stay affirmed. Only what names the comparison without its cue is
  negated: the span "低于 5℃", or a relation of the type "exceeds".
"""

import re
from bisect import bisect_left
from collections.abc import Iterator
from itertools import accumulate

from msgspec.structs import replace

from tlpdesk.corpus.annotation import Annotation, Range, Relation

# The most characters that one cue governs. It keeps the time linear in text with no punctuation.
_REACH = 200


def _pattern(source: str) -> re.Pattern[str]:
    # ASCII, so that an English word has a boundary beside a Chinese one.
    return re.compile(source, re.ASCII | re.IGNORECASE | re.VERBOSE)


_SEEN = r"(?:found|seen|noted|detected|observed|present|evident|visible|identified|reported)"
_ALLOWED = r"(?:allowed|permitted|acceptable|recommended|required|needed|necessary)"
_PLACE = r"\b(?:at|on|onto|in|into|inside|from|to|under|near|around|between|during|after|before)\b"
_CLAUSE_END = r"(?=\s*(?:[,，;；。.!！?？)）\r\n]|$))"
_HARM = r"(?:泄漏|漏|渗|松动|松旷|损|破|磨损|变形|开裂|堵塞|短路|断路|过热|异常|故障|波动|下降)"

_CUE = _pattern(rf"""
    (?=[不无無未没沒严嚴禁切勿防避以acdfimnpsw]) (?:
    (?P<verdict>
        \b(?:not\s+(?:be\s+|been\s+)?(?:{_SEEN}|{_ALLOWED}(?!\s+to\b))
          | none(?:\s+{_SEEN}|{_CLAUSE_END}) | nil(?:\s+{_SEEN})?{_CLAUSE_END}
          | (?:prohibited|forbidden)(?!\s+to\b))\b
      | (?:未见|未[发出]现|没有[发出]现|不存在|不(?:允许|得|应)(?:存在|出现)|不允许){_CLAUSE_END} )
  | (?P<ban>
        不得(?![不已]) | 不(?:[应應]该?|宜|允?[许許]|要(?!紧)|必|需要?) | 无[需须]
      | [严嚴]禁 | 禁[止用] | 切?勿
      | (?P<guard>防止 | (?<!不可|无法|难以)避免 | 以免 | \bprevent\b)
      | 不(?:能|可以?|准)(?=有|存在|出现|[采使选]?用|直接|进行|随意|擅自)
      | 不再?(?=适[用合宜]|[采使选]用|用于|属于|包[括含]|含|[作做])
      | \b(?:(?:shall|must|should|may|need)(?:\s+(?:not|never)|n['’]?t)
             (?!\s+be\s+(?:{_SEEN}|{_ALLOWED}))
          | (?<![a-z]\s)(?:please\s+)?(?:do\s+not|don['’]?t|never)
          | (?:not\s+{_ALLOWED}|no\s+need|prohibited|forbidden)\s+to | not\s+to
          | (?:not|cannot)(?=\s+(?:be\s+used|appl(?:y|icable)|suitable|include|cover|part\s+of)\b)
          | avoid | free\s+(?:of|from))\b )
  | (?P<absence>
        (?:未能?|没有?|沒有)(?<!有没有)(?:[见見]|[发發出][现現]|发生|检出|查出|找[到出]) | 不存在
      | (?<!\w-)(?<!part\s)(?<!serial\s)\b(?:no|nil|without)\b(?![-.'’]|\s*[\#:\d]) )
  | (?P<particle>
        (?<!有)(?:[无無](?!损(?![坏伤])|[法论力效线缝机关级刷功限]|钥匙)|[没沒]有)
      | [不未](?={_HARM}|[大小高低多少短长]于|超[过出])
      | \b(?:not|never|(?:is|was|are|does)n['’]?t)\b(?!\s+only) )
    )""")
# What a machine should have or do. Its lack is a fault, unless harm to it is what is denied.
_WANTED = _pattern(r"""
    \s*(?:任何|正常)?(?:输[出入]|电[压流源]?|动力|[油气水]?压力?|信号|显示|[反响]应|动作|声音|流量
        |怠速|高压|火花?|[冷暖][气风]|制[冷动]|工作|[启起]动|运[转行]|机?油|润滑|真空|冷媒){1,3}
        (?![一-鿿](?<![的或和及时而且故现导造]))
  | \s*(?:longer\s+)?(?:power|flow|pressure|output|signal|display|response|drive|spark|voltage|air
        |oil|grease|fuel|water|coolant|brakes?|steering|lights?|sound|good|cold|comms|reception
        |(?:work|start|run|charg|cool|heat|operat|function|turn|mov|engag|read|load|hold|pump|prim
          |open|clos|stop|shift|respond|reset|releas|crank)(?:e|ed|n?ing)?)\b
        (?!\s+(?:leak|loss|drop|fault|damage|ingress|contamina|issue|problem|spill|weep))""")
_COMPARISON = r"""[大小高低多少短长厚薄宽窄早晚迟深浅快慢]于 | 超[过出]
    | \b(?:exceed\w* | (?:\w+er|more|less)\s+than | (?:above|below|over|under)(?=\s+[-+−]?\d))"""
_COMPARES = _pattern(_COMPARISON)
_LIMIT = _pattern(rf"""
    \s*(?:be\s+|fall\s+|drop\s+|go\s+|rise\s+)?(?:{_COMPARISON}|比|(?:above|below)\b)""")
# A comparison later in a ban is a limit too, unless it picks out a thing ("低于二级的材料").
_LATER_LIMIT = _pattern(rf"(?:{_COMPARISON})(?!.*的(?!\s*\d))")
# All that may stand between a particle and its first span. "无水乙醇" denies no ethanol.
_FILLER = _pattern(r"""(?:[^\s、]{1,4}、|\s|任何|明显|肉眼|可见|其[他它]|异常|严重|的
    |(?:been|be|yet|badly|visibly|any)\b)*+""")
_STOPS = r"""[,，;；。!！?？] | \.(?!\d) | \s[-–—]+\s | (?<![一-鿿\r])[\r\n] | [\r\n](?![一-鿿\n])
    | (?<=[一-鿿)）])\d{1,2}[、)）] | 但 | 而 | 并(?![联列排]) | 且 | 否则 | 以[便防]
    | (?<![反感适相对供效响])应(?![力变急用])
    | \b(?:but|however|so|because|unless|until|except|if|when|while|then|although|due)\b"""
_BAN_STOP = _pattern(_STOPS)
# Work orders run on without punctuation: "no leak found replaced seal".
_ABSENCE_STOP = _pattern(rf"""{_STOPS} | [:：] | [时后] | 方可 | 即可 | 导致 | 造成 | 引起 | 更换
    | (?<=\w\s)(?:{_SEEN}|{_ALLOWED}|and|shall|must|should|is|are
        |(?:replac|repair|chang|check|inspect|clean|adjust|test|tighten)(?:e|ed)?)\b""")
# Places, and things that a ban protects or leaves out, rather than forbids.
_ASIDE = _pattern(rf"""
    (?<!存)在.*?(?:[上中内下处时前后旁]|表面|区域|附近)(?!的|[^、]{{0,1}}[板部层])
  | (?<![大小高低多少等])于.*
  | ^\s*(?:降低|影响|妨碍|损[伤坏害]|affect|impair|reduce|damage\s+the).*
  | {_PLACE}.*?(?=\bfor\b|$)""")
_JOINER = _pattern(r"\s*(?P<comma>[,，]\s*)?(?P<word>[、/&和与或及]|以及|或者|and|n?or)?\s*")
_AUXILIARY = _pattern(r"(?:[\s,，:：–—-]|均|都|也|\b(?:is|are|was|were|shall|must|has|have)\b)*$")


class _Reading:
    """What the cues of one text do to its spans, which are known by their index."""

    def __init__(self, text: str, annotation: Annotation) -> None:
        self.text, self.spans = text, annotation.spans
        self.order = sorted(range(len(self.spans)), key=lambda index: self.spans[index].start)
        self.starts = [self.spans[index].start for index in self.order]
        self.furthest = list(accumulate((self.spans[index].end for index in self.order), max))
        self.denied: set[int] = set()
        # For each span under a ban, and under a limit, where that cue starts.
        self.banned: dict[int, int] = {}
        self.limited: dict[int, int] = {}

    def read(self, cues: Iterator[re.Match[str]]) -> None:
        live = list(filter(self._governs, cues))
        ban_end = -1
        for cue, following in zip(live, [*live[1:], None], strict=False):
            reach = min(cue.end() + _REACH, following.start() if following else len(self.text))
            rest = self.text[cue.end() : reach]
            stop = (_BAN_STOP if cue["ban"] else _ABSENCE_STOP).search(rest)
            scope = rest[: stop.start()] if stop else rest
            if limit := _LIMIT.match(scope) or (cue["ban"] and _LATER_LIMIT.search(scope)):
                self._limit(cue, limit.end(), scope)
            elif cue["verdict"]:
                self._deny_subject(cue)
            elif cue["ban"]:
                self._deny_scope(cue, scope)
                ban_end = cue.end() + len(scope)
            # Two negatives demand the thing: "do not weld without preheat".
            elif cue.start() != ban_end and not _WANTED.match(rest):
                self._deny_scope(cue, scope)

    def _governs(self, cue: re.Match[str]) -> bool:
        """A cue in a span belongs to it, unless the span is only a ban and its verb: 严禁使用."""
        before = bisect_left(self.starts, cue.start() + 1)
        end = self.furthest[before - 1] if before else 0
        return end <= cue.start() or bool(cue["ban"] and end <= cue.end() + len("使用"))

    def _starting(self, start: int, end: int) -> list[int]:
        return self.order[bisect_left(self.starts, start) : bisect_left(self.starts, end)]

    def _outside_asides(self, start: int, end: int) -> list[int]:
        asides: list[Range] = [match.span() for match in _ASIDE.finditer(self.text[start:end])]
        return [
            index
            for index in self._starting(start, end)
            if not any(low < self.spans[index].start - start < high for low, high in asides)
        ]

    def _limit(self, cue: re.Match[str], comparison_end: int, scope: str) -> None:
        after = cue.end() + comparison_end
        for index in self._starting(cue.start() + 1, cue.end() + len(scope)):
            self.limited[index] = cue.start()
            if self.spans[index].start < after <= self.spans[index].end:
                self.denied.add(index)

    def _deny_scope(self, cue: re.Match[str], scope: str) -> None:
        start, end = cue.end(), cue.end() + len(scope)
        found = self._outside_asides(start, end)
        if cue["ban"]:
            self.banned.update(dict.fromkeys(self._starting(start, end), cue.start()))
        if not found:
            return
        if cue["particle"] and not _FILLER.fullmatch(self.text, start, self.spans[found[0]].start):
            return
        # After a plain ban the first of two spans is the deed ("严禁打磨焊缝"), not an owner.
        self.denied.update(self._heads(found, compounds=not cue["ban"] or bool(cue["guard"])))
        later = self._starting(self.spans[found[-1]].end, start + _REACH)
        self.denied.update(self._listed(found[-1], later, loose=bool(cue["ban"])))

    def _heads(self, found: list[int], *, compounds: bool) -> set[int]:
        """The spans less those that only say whose the next is: "焊缝的裂纹", "no pump leak"."""
        owners: set[int] = set()
        for index in reversed(found):
            span = self.spans[index]
            for following in self._starting(span.end, self.spans[found[-1]].start + 1)[:1]:
                gap = self.text[span.end : self.spans[following].start].strip()
                if self.spans[following].label == span.label:
                    owns = following in owners and _JOINER.fullmatch(gap) is not None
                else:
                    owns = compounds and gap in ("", "有")
                if owns or gap == "的":
                    owners.add(index)
        return set(found) - owners

    def _deny_subject(self, cue: re.Match[str]) -> None:
        start = max(0, cue.start() - _REACH)
        before = self.text[start : cue.start()]
        subject = before[: len(before) - len(_AUXILIARY.findall(before)[0])]
        clause = max((stop.end() for stop in _BAN_STOP.finditer(subject)), default=0)
        found = self._outside_asides(start + clause, start + len(subject))
        if not found:
            return
        last = max(self.spans[index].end for index in found)
        # In "pump fault cause not found" it is the cause that is missing.
        tail = self.text[last : start + len(subject)].strip()
        if tail and not _ASIDE.match(tail):
            return
        heads = [index for index in found if self.spans[index].end == last]
        earlier = self._starting(start, self.spans[heads[0]].start)[::-1]
        self.denied.update(heads, self._listed(heads[0], earlier, loose=False))

    def _listed(self, first: int, others: list[int], *, loose: bool) -> list[int]:
        """The spans that go on from `first` as a list of its kind, in the direction of `others`.

        Commas also part clauses, so they count only in a list that has a conjunction. After a
        comma, "and" often joins new findings ("no leaks, worn and bent") and needs `loose`.
        """
        run: list[int] = []
        last, certain, commas = self.spans[first], 0, False
        for index in others:
            span = self.spans[index]
            start, end = min(last.end, span.end), max(last.start, span.start)
            if start > end:
                continue
            joiner = _JOINER.fullmatch(self.text, start, end)
            if not joiner or not joiner.lastgroup or span.label != last.label:
                break
            run.append(index)
            word = (joiner["word"] or "").lower()
            commas = commas or bool(joiner["comma"])
            closes = word and (loose or not commas or word != "and")
            # Read backwards, the conjunction comes first, and the commas after it belong to it.
            if (
                closes
                or (certain and span.start < last.start)
                or self.text.startswith("等", span.end)
            ):
                certain = len(run)
            last = span
        return run[:certain]

    def negates(self, link: Relation) -> bool:
        if self.spans[link.head].overlaps(self.spans[link.tail]):
            return False
        return bool(
            not self.denied.isdisjoint((link.head, link.tail))
            or self._crosses(self.banned, link.head, link.tail)
            or (self._crosses(self.limited, link.head, link.tail) and _COMPARES.search(link.label))
        )

    def _crosses(self, cues: dict[int, int], head: int, tail: int) -> bool:
        """Whether one end is under one of these cues and the other stands before it."""
        return any(
            under in cues and self.spans[other].start <= cues[under]
            for under, other in ((head, tail), (tail, head))
        )


def propose_negation(text: str, annotation: Annotation) -> Annotation:
    """The annotation with `negated` set where a cue governs. No flag is ever cleared."""
    if not annotation.spans or not (first := _CUE.search(text)):
        return annotation
    reading = _Reading(text, annotation)
    reading.read(_CUE.finditer(text, first.start()))
    spans = tuple(
        replace(span, negated=True) if index in reading.denied else span
        for index, span in enumerate(annotation.spans)
    )
    relations = tuple(
        replace(link, negated=True) if reading.negates(link) else link
        for link in annotation.relations
    )
    return replace(annotation, spans=spans, relations=relations)
