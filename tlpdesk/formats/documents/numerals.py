"""Writes a list item's number in the styles that Word and HTML have."""

_ROMAN = (
    (1000, "m"), (900, "cm"), (500, "d"), (400, "cd"), (100, "c"), (90, "xc"), (50, "l"),
    (40, "xl"), (10, "x"), (9, "ix"), (5, "v"), (4, "iv"), (1, "i"),
)  # fmt: skip
_HAN = "零一二三四五六七八九"
_CYCLES = {
    "ideographTraditional": "甲乙丙丁戊己庚辛壬癸",
    "decimalEnclosedCircle": "①②③④⑤⑥⑦⑧⑨⑩⑪⑫⑬⑭⑮⑯⑰⑱⑲⑳",
    "decimalEnclosedCircleChinese": "①②③④⑤⑥⑦⑧⑨⑩",
}


def whole(text: str | None, default: int) -> int:
    """The number in an attribute, if it holds one."""
    return int(text) if text and text.isdecimal() and len(text) < 10 else default


def numeral(number: int, style: str) -> str:
    """`style` is Word's name for it. What is not known is written in digits."""
    if style in ("none", "bullet"):
        return ""
    if not 0 < number < 1000:
        return str(number)
    if style.endswith(("Letter", "Roman")):
        text = _roman(number) if style.endswith("Roman") else _letters(number)
        return text.upper() if style.startswith("upper") else text
    if "Counting" in style:
        return _han(number)
    if number <= len(cycle := _CYCLES.get(style, "")):
        return cycle[number - 1]
    return f"{number:02}" if style == "decimalZero" else str(number)


def _letters(number: int) -> str:
    rounds, letter = divmod(number - 1, 26)
    return chr(ord("a") + letter) * (rounds + 1)


def _roman(number: int) -> str:
    text = ""
    for value, letters in _ROMAN:
        count, number = divmod(number, value)
        text += letters * count
    return text


def _han(number: int) -> str:
    hundreds, tens, ones = number // 100, number // 10 % 10, number % 10
    text = _HAN[hundreds] + "百" if hundreds else ""
    if tens:
        text += ("" if tens == 1 and not hundreds else _HAN[tens]) + "十"
    elif hundreds and ones:
        text += _HAN[0]
    return text + _HAN[ones] if ones else text
