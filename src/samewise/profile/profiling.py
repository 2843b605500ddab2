"""Choose the fields of a run."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from samewise.profile.sampling import Sample
from samewise.settings import Field, Settings
from samewise.source import Source


@dataclass(frozen=True)
class Profile:
    """What the columns of a run were found to be."""

    fields: tuple[Field, ...]
    ignored: dict[tuple[str, str], str]
    placeholders: dict[str, tuple[str, ...]]


def profile(sources: Sequence[Source], settings: Settings) -> Profile:
    """Choose the fields."""
    samples = {source.name: Sample(source.values) for source in sources}
    ignored = {(n, c): "it has no value" for n, s in samples.items() for c in s.rows.columns if s.present(c).is_empty()}
    tables = {s.name: s.values.drop([c for n, c in ignored if n == s.name]) for s in sources}
    fields = settings.fields
    if fields is None and len(sources) > 1:
        from samewise.schema import pair_fields

        fields = pair_fields(tables)
    elif fields is None:
        fields = tuple(Field(c, {n: (c,)}) for n, t in tables.items() for c in t.columns)
    return Profile(tuple(replace(f, kind=f.kind or "text") for f in fields), ignored, {})
