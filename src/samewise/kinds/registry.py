"""The kinds that a run can choose from."""

from samewise.errors import unknown
from samewise.kinds.kind import Kind
from samewise.kinds.text import TEXT

_BUILT_IN = (TEXT,)
_KINDS = {kind.name: kind for kind in _BUILT_IN}


def register_kind(kind: Kind) -> None:
    """Offer `kind` to every later run in this process. It replaces a kind of the same name."""
    _KINDS[kind.name] = kind


def kind_named(name: str, *, where: str = "") -> Kind:
    """The kind of that name, or a refusal that lists the kinds there are."""
    if name not in _KINDS:
        raise unknown("kind", name, sorted(_KINDS), where=where)
    return _KINDS[name]


def all_kinds() -> tuple[Kind, ...]:
    """The built-in kinds, then the registered ones."""
    return tuple(_KINDS.values())
