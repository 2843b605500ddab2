"""Write every record that a plan calls for."""

from typing import Any, NamedTuple

from training.worlds.clutter import draw_clutter
from training.worlds.dice import Dice
from training.worlds.formats import join
from training.worlds.noise import Noise, draw_dirt
from training.worlds.plan import Plan
from training.worlds.source import Source, draw_sparsity
from training.worlds.style import Style
from training.worlds.world import Row, World

MOST_COLUMNS = 29  # a source column may still be added


class Record(NamedTuple):
    source: int
    entity: int
    values: Row


class Scribe:
    """Holds the sources of one task, and turns the world's entities into their records under `headers`."""

    def __init__(self, dice: Dice, world: World[Any], plan: Plan) -> None:
        self._dice, self._world, self._plan = dice, world, plan
        self._entities = world.populate()
        names = [column.name for column in world.columns]
        self._composites = [[names.index(part) for part in parts] for parts in world.composites.values()]
        room = MOST_COLUMNS - len(names) - len(self._composites) if len(names) > 1 or dice.chance(0.2) else 0
        self._clutter = draw_clutter(dice, world.language, room)
        self.headers = [*names, *world.composites, *(column.name for column in self._clutter)]
        # Exports of one system share a style, and their duplicates are copies: exact ones, where there is little dirt.
        self._one_system = dice.chance(0.22)
        self._sources = self._draw_sources()
        dirt = draw_dirt(dice) * world.typos * (0.15 if self._one_system and dice.chance(0.4) else 1)
        self._noises = [self._draw_noise(source, dirt) for source in range(plan.sources)]
        self._clean_originals = dice.chance(0.45)
        self._copied = dice.uniform(0.6, 1) if self._one_system else dice.rate(0.6, 0.1, 0.9)
        self._drifts = dice.chance(0.35)  # copies are made from any earlier copy, so errors pile up
        self._changed = dice.rate(0.75, 0.02, 0.3)

    def records(self) -> list[Record]:
        clusters = list(self._plan.clusters)
        if self._dice.chance(0.8):
            self._dice.shuffle(clusters)
        else:  # families tend to enter the same sources together
            clusters.sort(key=lambda cluster: (sorted(set(cluster)), len(cluster) > 1))
        return [record for entity, cluster in enumerate(clusters) for record in self._cluster(entity, cluster)]

    def _cluster(self, entity: int, sources: list[int]) -> list[Record]:
        dice = self._dice
        versions = [self._entities[entity]]
        written: dict[int, list[Row]] = {}
        records: list[Record] = []
        for number in sources:
            source, earlier = self._sources[number], written.setdefault(0 if self._one_system else number, [])
            if earlier and dice.chance(self._copied):
                clean = dice.pick(earlier) if self._drifts else dice.skewed(earlier)
            else:
                changes = bool(records) and dice.chance(self._changed / len(versions))
                if changes:
                    versions.append(self._world.change(versions[-1]))
                clean = source.write(versions[-1] if changes else dice.pick(versions))
            row = clean if self._clean_originals and not records else self._noises[number].damage(clean)
            row = row if any(row) else clean
            earlier.append(row)
            row = source.store(row)
            row += [join(*[row[part] for part in parts]) for parts in self._composites]
            row += [column.write(None, source.style) for column in self._clutter]
            records.append(Record(number, entity, row))
        return records

    def _draw_sources(self) -> list[Source]:
        dice, columns = self._dice, self._world.columns
        customs: dict[str, float] = {}
        conformity = 1.0 if dice.chance(0.08) else dice.uniform(0, 0.9)
        consistency = 1.0 if dice.chance(0.15) else dice.uniform(0.1 if self._plan.sources == 1 else 0.5, 1)
        sparsity = draw_sparsity(dice, columns)
        if self._one_system:
            style = Style(dice, customs, 1.0, max(consistency, 0.9))
            return [Source(dice, columns, style, sparsity, eccentric=False)] * self._plan.sources
        return [
            Source(
                dice,
                columns,
                Style(dice, customs, conformity, 1.0 if number == self._plan.reference else consistency),
                sparsity,
                eccentric=self._plan.sources > 1 and conformity < 1,
            )
            for number in range(self._plan.sources)
        ]

    def _draw_noise(self, source: int, dirt: float) -> Noise:
        dice, columns, style = self._dice, self._world.columns, self._sources[source].style
        care = 0.03 if source == self._plan.reference else dice.log_uniform(0.5, 1.3)
        return Noise(dice, columns, dirt * care, lambda at: columns[at].write(dice.pick(self._entities), style))
