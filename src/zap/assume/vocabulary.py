"""What the name of a part or subassembly suggests. It only adds to the evidence of shape."""

import re

from zap.product.kinds.names import common_name, is_blank


def _any_of(words: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![a-z])(?:{words})s?(?![a-z])")


_COMPONENT = _any_of(
    "fan|blower|servo|motor|stepper|nema|gearbox|actuator|solenoid|pump|valve|cylinder|bearing"
    "|(?:micro)?switch|button|encoder|potentiometer|sensor|camera|display|lcd|oled"
    "|tft|pcb|board|arduino|raspberry|psu|power supply|battery|relay|connector|header|terminal|jst"
    "|usb|jack|socket|plug|hotend|caster|castor|fitting|coupler|lens"
)
_MADE = _any_of(
    "assembly|assy|asm|mount|holder|bracket|duct|stack|hardware|fastener|printed|frame|base|adapter"
    "|panel|cover|dock|arm|gripper|carrier|carriage|housing|cage|shroud"
)
_INTERNAL = _any_of("wheel|rotor|impeller|stator|actuator|plunger|ball|race|inner|outer|pcb|smd")
_SOFT = _any_of(
    "belt|gasket|seal|o ?ring|circlip|clip|spring|rubber|tpu|silicone|foam|grommet|band|tie|strap"
    "|tube|tubing|hose|cable|wire|filament|tyre|tire|bumper|boot|sock|brush|membrane"
)
_FOR = _any_of("clamp|holder|mount|tensioner|guide|cutter|jig|cover|bracket|idler|pulley|block")
_PRINTING_AID = re.compile(r"(?:\w+ )?(?:supports?|brim|raft|mouse ?ears?)(?: ?\d+)?")
_PART_CODE = re.compile(r"(?<![a-z])(?:[a-z]{1,5}[ -]?\d{3,}|[a-z]{1,3}\d+[a-z]{1,2}(?![a-z]))")


def names_component(name: str) -> bool:
    """Whether it sounds bought: "Fan, Axial", "XL-430"."""
    words = _words(name)
    bought = _COMPONENT.search(words) or (_PART_CODE.search(words) and not is_blank(words))
    return bool(bought) and not names_own_work(name)


def names_own_work(name: str) -> bool:
    return bool(_MADE.search(_words(name)))


def names_internal(name: str) -> bool:
    """Whether it sounds like something that is never sold apart, such as a fan's wheel."""
    return bool(_INTERNAL.search(_words(name)))


def names_soft(name: str) -> bool:
    return bool(_SOFT.search(_words(name))) and not _FOR.search(_words(name))


def names_printing_aid(name: str) -> bool:
    return bool(_PRINTING_AID.fullmatch(_words(name)))


def _words(name: str) -> str:
    return re.sub(r"[\s_]+", " ", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", common_name([name]))).lower()
