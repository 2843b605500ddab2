"""The stages, in order: profile, normalise, tokenise, find candidates, compare, score, cluster."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from samewise.candidates import Effort, find_candidates
from samewise.cluster import APART, Rows, find_entities
from samewise.compare import Comparison
from samewise.compiled import Workers, is_compiled
from samewise.kinds import kind_named
from samewise.normalise import normalise
from samewise.profile import Profile, profile
from samewise.progress import quiet
from samewise.resolution import Resolution
from samewise.scoring import Model, Scoring
from samewise.scoring.match_rate import shift_to_rate
from samewise.scoring.network import Prior, shipped_prior
from samewise.scoring.rounds import NEVER
from samewise.scoring.statistics import sigmoid
from samewise.settings import Settings
from samewise.source import Source
from samewise.tokenise import encode

REPORTED = 0.05
"""Pairs less likely than this are left out of the result."""


def gather_evidence(
    sources: Sequence[Source],
    found: Profile,
    *,
    across: bool,
    workers: Workers,
    progress: Callable[[str], None] = quiet,
    effort: Effort | None = None,
    triage: bool = True,
) -> Scoring:
    """Run the stages from normalising to comparing."""
    progress("Normalising")
    sizes = [len(source.ids) for source in sources]
    values = normalise(sources, found, threads=workers.threads)
    kinds = [kind_named(field.kind or "text") for field in found.fields]
    if not kinds:  # with nothing to compare, every record is blank
        values, kinds = pl.select(pl.repeat(None, sum(sizes), dtype=pl.String)), [kind_named("text")]
    records = encode(values, np.repeat(np.arange(len(sources)), sizes), workers)
    comparison = Comparison(records, values, kinds, workers)
    progress("Finding candidates")
    candidates = find_candidates(records, across=across, workers=workers, effort=effort)
    progress("Comparing")
    return Scoring(comparison, candidates, across=across, workers=workers, triage=triage)


def resolve(
    sources: Sequence[Source],
    settings: Settings,
    *,
    across: bool,
    threads: int | None = None,
    progress: Callable[[str], None] = quiet,
    prior: Prior | None = None,
) -> Resolution:
    """Find the entities in the sources. If `across`, only records of different sources are compared."""
    report = progress if is_compiled() else lambda step: progress(f"{step} (the first run also compiles, once)")
    report("Profiling the columns")
    found, names, prior = profile(sources, settings), [source.name for source in sources], prior or shipped_prior()
    scoring = gather_evidence(sources, found, across=across, workers=Workers(threads), progress=report)

    report("Learning the model")
    rounds = scoring.play(prior.committees)
    model = Model(prior.digest, tuple(field.name for field in found.fields), scoring.sample.free_mixture, tuple(rounds))
    records, a, b, log_odds = scoring.records, scoring.a, scoring.b, scoring.log_odds
    apart = log_odds == NEVER
    del scoring
    if settings.match_rate is not None and len(a):
        log_odds = shift_to_rate(log_odds, a, b, records.copies, settings.match_rate)

    report("Clustering")
    probability = sigmoid(log_odds)
    probability[apart] = APART
    reported = np.flatnonzero(probability >= REPORTED)
    rows = Rows(records, pl.concat([source.ids for source in sources]))
    declared = None if settings.duplicate_free is None else np.isin(names, settings.duplicate_free)
    entities = find_entities(
        records,
        rows,
        a,
        b,
        probability,
        threshold=settings.threshold,
        across=across,
        sources=len(sources),
        duplicate_free=declared,
    )
    matched = np.bincount(entities.entity)[entities.entity] > 1
    return Resolution(
        entities.entity,
        entities.confidence,
        *rows.pairs(a[reported], b[reported], probability[reported]),
        settings=replace(settings, fields=found.fields),
        match_rate=float(matched.sum() / max(len(matched), 1)),
        duplicate_free=tuple(name for name, free in zip(names, entities.duplicate_free, strict=True) if free),
        ignored=found.ignored,
        placeholders=found.placeholders,
        model=model,
    )
