"""What foundations are called, in tables, charts and pages."""

from ...sites.bridge_columns import ABUTMENT, KINDS, PIER

# A name that holds one of these says what it is already.
_KIND_WORDS = {KINDS[PIER]: ("pier", "bent"), KINDS[ABUTMENT]: ("abut", "end bent")}


def foundation_name(pier: str, row: int, kind: str = KINDS[PIER]) -> str:
    """One without a name goes by its row in the inventory.

    >>> [foundation_name(name, 7, "abutment") for name in ("West", "1", "Abut. B", "")]
    ['West abutment', 'abutment 1', 'Abut. B', 'abutment in row 7']
    """
    if not pier:
        return f"row {row}" if kind == KINDS[PIER] else f"{kind} in row {row}"
    if any(word in pier.lower() for word in _KIND_WORDS[kind]):
        return pier
    return f"{pier} {kind}" if kind != KINDS[PIER] and pier.isalpha() and len(pier) > 2 else f"{kind} {pier}"


def capitalised(words: str) -> str:
    return words[:1].upper() + words[1:]


def pier_name(bridge: str, pier: str, row: int, kind: str = KINDS[PIER]) -> str:
    """With its bridge.

    >>> pier_name("Mill Road", "2", 4), pier_name("", "", 4)
    ('Mill Road, pier 2', 'Row 4')
    """
    name = foundation_name(pier, row, kind)
    return f"{bridge}, {name}" if bridge else capitalised(name)
