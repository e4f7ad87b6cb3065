"""What a word can be in a term: the little grammar of English and Chinese that mining needs."""

from functools import lru_cache

import regex

from tlpdesk.text.characters import HAN
from tlpdesk.vectors.recipe import STOP_WORDS


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


# Words that say something about a thing, in any trade, and are no part of its name.
_ENGLISH = """
    no not non yes cannot won't wont don't doesn't isn't all both every few many more most much less
    only very too well still now new old various different certain given two three four five one
    first second third near around above below behind under over up down out off without through
    against along due like via use uses used using based make makes made show shows shown get gets
    got need needs needed require requires required found find include includes including included
    obtain obtained present presents presented propose proposed describe described discuss discussed
    consider considered compare compared add added become becomes keep keeps especially replace
    replaced replacing repair repairs repaired inspect inspected check checked remove removed
    install installed refit fit fitted fix fixed investigate rectify adjust renew reseal tighten
    fabricate carry perform performed conduct either neither getting
"""
_CHINESE = """
    不 未 无 没 没有 非 应 须 需 宜 应当 应该 必须 需要 不得 不能 不应 不宜 无法 可能 本 上述 所述
    下述 前述 下列 以下 以上 如下 其余 相应 相关 不同 相同 一 二 两 三 四 五 六 七 八 九 十 几 多 少
    第 至 自 当 且 又 均 仍 只 仅 才 便 却 用 做 作 去 起 出 入 成 呈 含 见 经 同 跟 比 因 以及 达
    约 共 上 下 内 外 前 后 间 里 旁 处 次 种 包括 包含 含有 带有 设有 属于 位于 用于 用来 用作 使用
    采用 利用 应用于 适用 适用于 分为 称为 成为 构成 组成 形成 产生 发生 出现 存在 导致 造成 引起
    使得 实现 达到 得到 获得 取得 提出 提供 给出 发现 表明 表示 说明 证明 认为 介绍 探讨 提高 降低
    增加 减少 符合 满足 大于 小于 等于 高于 低于 超过 主要 重要 一般 通常 具体 整个 所有 任何 任一
    部分 情况 问题 原因 过程中 研究 是否 完成 开始 继续 进入 确定 确认 保证 确保 防止 避免 要求 规定
    更换 诸如 本发明 在于 新 旧 过程 消失 正常 特定 预定 读取 查找 查看 打开 拆下 取出 拔出 按下
    踩下 汇报
"""
_OUTSIDE = frozenset((*STOP_WORDS, *_ENGLISH.split(), *_CHINESE.split()))
# jieba's tags for conjunctions, numbers, prepositions, measures, pronouns, times and particles.
_FUNCTION_TAGS = tuple("cmpqrtuy")
# Where jieba guesses at a word, it often takes one of these in.
_PARTICLES = regex.compile("[的了和与及或为是在将把被于此该才]|^[以应]|[均时中后应]$")
# A verb with its result (掉落在, 加满), or a complaint (过长, 较大).
_PREDICATE = regex.compile(".+[在到于满掉]|[过较太很][长短大小高低多少]|.*应为|之.|所.")
_VERBS_TO_JIEBA = word_set("缺陷 损伤")
_IRREGULAR = {"teeth": "tooth", "feet": "foot", "axes": "axis", "radii": "radius"}
_LETTER = regex.compile(r"\p{L}")

# Each is the head of a great many phrases, and says nothing of what they are.
VAGUE = word_set("""
    thing item part type kind area side way factor aspect result example case problem issue back
    front rear top bottom end 方式
    因素 领域 内容 类型 结果 步骤 特点 优点 作用 东西 手段 形式 方法 措施 特征 条件 现象 数量 位置
    信息 形状 人员 效果 意义 程度 范围
""")
BEFORE_A_NOUN = word_set("""
    的 该 此 其 各 每 本 个 种 一种 一个 这种 这些 所述 上述 对 对于 将 把 与 由 从 在 于 当 基于
    采用 利用 使用 通过 the a an of this these each
""")


@lru_cache(1 << 17)
def tag(word: str) -> str:
    """The part of speech that jieba's dictionary gives a Chinese word, or "" if it lacks it."""
    import rjieba

    found = rjieba.tag(word, False)
    return str(found[0][1]) if len(found) == 1 else ""


def is_noun(word: str) -> bool:
    """Whether nothing speaks against it. English has no tags, and a single character's says
    little."""
    if not HAN.match(word) or len(word) == 1 or word in _VERBS_TO_JIEBA:
        return True
    return not tag(word) or "n" in tag(word)


def is_content(word: str) -> bool:
    """Whether a term may hold this word. A code such as P-101A names one thing, not a kind."""
    if word in _OUTSIDE or not _LETTER.match(word):
        return False
    if not HAN.match(word):
        return not any(map(str.isdigit, word))
    if len(word) > 1 and not tag(word) and _PARTICLES.search(word):
        return False
    if _PREDICATE.fullmatch(word):
        return False
    # The tag of a single character says little: 层, 片 and 极 are measures and adverbs to jieba.
    return len(word) == 1 or not tag(word).startswith(_FUNCTION_TAGS)


@lru_cache(1 << 17)
def is_english(word: str) -> bool:
    from simplemma import is_known

    return word.isalpha() and bool(is_known(word, "en"))


def singulars(word: str) -> list[str]:
    """What this word would be the plural of, if it is one."""
    if word in _IRREGULAR:
        return [_IRREGULAR[word]]
    if len(word) < 4 or not word.endswith("s") or word.endswith("ss"):
        return []
    found = [word[:-1].removesuffix("'")]
    if word.endswith(("ches", "shes", "sses", "xes")):
        found.append(word[:-2])
    return [*found, word[:-3] + "y"] if word.endswith("ies") else found


def is_participle_of(word: str, base: str) -> bool:
    """As "leaking" is of "leak". A stemmer also takes "computing" for one of "computer"."""
    stems = (base, base.removesuffix("e"), base + base[-1:], base.removesuffix("y") + "i")
    return any(word == stem + ending for stem in stems for ending in ("ed", "ing"))


def joined(words: tuple[str, ...]) -> str:
    """The words as they are written: Chinese has no spaces."""
    text = words[0]
    for word in words[1:]:
        text += word if HAN.match(text[-1]) or HAN.match(word) else " " + word
    return text
