"""What a part's name says: its kind, and what a person would call it."""

import re
from collections.abc import Sequence

from zap.product.kinds.sizes import BEARINGS

_STANDARD = r"(?:din|iso) ?(?:en )?(?:iso )?"
_WORDS = {
    "screw": r"screws?|bolts?|[sbf]hcs|[sbf]hs|grub|setscrew|schraube|vis|tornillo|"
    rf"{_STANDARD}(?:84|85|91[2-6]|93[13]|96[35]|464|653|6912|798[145]|7991|401[47]|402[6-9]|4762"
    r"|704[569]|7380|10642|1458[013])|ボルト|ねじ|ネジ|螺钉|螺丝|螺栓",
    "nut": rf"(?:hex|lock|t|wing)?nuts?|nyloc|mutter|[ée]crou|{_STANDARD}"
    r"(?:439|557|562|934|98[25]|1587|6923|403[25]|7040|10511)|ナット|螺母",
    "washer": rf"washers?|shim|scheibe|rondelle|{_STANDARD}(?:12[57]|433|988|9021|7089|709[03])"
    r"|ワッシャ|座金|垫圈",
    "insert": r"inserts?|heat ?set|heatsert|helicoil|gewindeeinsatz|インサート",
    "pin": rf"pins?|dowell?s?|stift|{_STANDARD}(?:7|1481|6325|2338|8734|8752)|ピン",
    "ring": r"circlip|[ce] ?clip|(?:snap|retaining|o) ?ring|止め輪|"
    rf"{_STANDARD}(?:47[12]|6799|3601)",
    "spring": r"springs?|feder|ressort|ばね|弹簧",
    "bearing": r"bearings?|(?:kugel)?lager|roulement|ベアリング|軸受|轴承|"
    rf"f?(?:{'|'.join(BEARINGS).lower()}) ?(?:zz|2 ?z|2 ?rs|rs)|lm\d+l?uu",
}
_KINDS = {
    kind: re.compile(rf"(?<![a-z])(?:{words})(?![a-z]|(?<=\d)\d)") for kind, words in _WORDS.items()
}
# "Nut holder" and "bearing block" name what the part is for.
_FOR = re.compile(
    r" ?(?:holder|block|housing|mount|cover|spacer|plate|bracket|trap|retainer|knob|jig|tool)"
)
_THREAD = re.compile(r"(?<![a-z])m\d+(?:\.\d)? ?[x×] ?\d")
_NOISE = re.compile(
    r"(?:~\d+|:\d+|\s*<\d+>|\s*\(\d+\)|\s+v\d+|\.\d{3}|_Standard|_Default|(?<=[a-z)])-\d\d?|\s)+$"
)
_NUMBER = re.compile(r"[\s_.#-]*\d+$")
_BLANK = re.compile(r"(?:part|body|solid|component|mesh|object|[\W\d_])*", re.IGNORECASE)


def named_kinds(name: str) -> set[str]:
    """The kinds that the name may mean."""
    spaced = re.sub(r"[\s_-]+", " ", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)).lower()
    kinds = {
        kind
        for kind, words in _KINDS.items()
        if any(not _FOR.match(spaced, found.end()) for found in words.finditer(spaced))
    }
    return kinds or ({"screw"} if _THREAD.search(spaced) else set())


def is_blank(name: str) -> bool:
    """Whether it says nothing, as "Body12" does."""
    return _BLANK.fullmatch(name) is not None


def common_name(names: Sequence[str]) -> str:
    """One name for identical parts, without what the CAD system added."""
    clean = sorted({_NOISE.sub("", name).strip(" _") or name for name in names})
    if len(clean) == 1:
        return clean[0]
    stems = sorted({_NUMBER.sub("", name) or name for name in clean})
    words = [re.split(r"[\s_]+", stem) for stem in stems]
    shared = " ".join(word for word in words[0] if all(word in others for others in words))
    return stems[0] if len(stems) == 1 or is_blank(shared) else shared
