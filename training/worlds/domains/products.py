"""Goods as different shops list them: hardware with model codes, and software and groceries without."""

from collections.abc import Hashable
from typing import NamedTuple

from training.worlds.dice import Dice
from training.worlds.formats import join, shorten, write_category, write_code, write_price
from training.worlds.style import Style
from training.worlds.vocabulary import Words, split
from training.worlds.world import Column, Kind, World


def _axis(text: str) -> tuple[Words, ...]:
    """Read the values along which variants differ, each with its spellings."""
    return tuple(tuple(value.split("/")) for value in split(text))


def _amounts(numbers: str, *units: str) -> tuple[Words, ...]:
    return tuple(tuple(unit.format(number) for unit in units) for number in numbers.split())


_COLOUR = _axis("Black/Blk, White/Wht, Silver/Slv, Red, Blue/Blu, Grey/Gray, Pink, Green/Grn, Stainless Steel/SS")
_PACK = _amounts("2 3 4 6 10 12 24 50 100", "{} Pack", "{}-Pack", "Pack of {}", "{}pk", "{} ct")
_AXES = {
    "hardware": (
        _COLOUR,
        _amounts("2 4 8 16 32 64 128 256 500", "{}GB", "{} GB", "{}GB"),
        _amounts("7 10 13.3 15 17 19 22 26 32 42 55", '{}"', "{} inch", "{}-Inch", "{}in"),
        _amounts("20 40 60 100 250 600 1000", "{}W", "{} Watt", "{}-Watt"),
        _PACK,
    ),
    "software": (
        _amounts("2 3 4 5 6 7 8 9 10 11", "{}", "{}.0", "v{}", "Version {}"),
        _amounts("2018 2019 2020 2021 2022 2023", "{}"),
        _axis("Standard/Std, Professional/Pro, Deluxe/Dlx, Premium/Prem, Home Edition/Home, Upgrade/Upg, Academic/Edu"),
        _axis("Windows/Win/PC/for Windows, Mac/Macintosh/for Mac, Linux, Console"),
        _amounts("1 3 5 10 25", "{} User", "{}-User License", "{}u"),
    ),
    "groceries": (
        _amounts("100 150 200 250 400 500 750", "{}g", "{} g", "{} grams"),
        _amounts("8 12 16 20 32 64", "{} oz", "{}oz", "{} Fl. Oz.", "{}-Ounce"),
        _axis("Original/Classic, Vanilla, Chocolate/Choc, Lemon, Strawberry/Strawb, Mint, Spicy/Hot, Light/Lite"),
        _PACK,
    ),
    "clothing": (_COLOUR, _axis("Small/S, Medium/M, Large/L, X-Large/XL"), _axis("Men's/Mens, Women's/Womens, Kids")),
}
_CODES = split("@@-####, @@@###, @@@-@###, @###, @@####@@, @@##@###, ######, @@@##-###, ###-####, @#@##@@, @@-@##@")
_ACCESSORIES = split("Case, Replacement Battery, Cable, Mount, Charger, Cover, Adapter, Refill, Guide, Service Plan")
_PUFF = split("New, Genuine, Free Shipping, Retail Box, - Sale, Best Value, (Each), In Stock, Original, Brand New")
# Shops order the brand, line, code, features, type and variant as they please.
_ORDERS = [tuple(map(int, order)) for order in split("012345, 013452, 021534, 051342, 014352, 134502, 201453")]


class Brand(NamedTuple):
    name: str
    code: str
    barcode: str
    types: list["ProductType"]


class ProductType(NamedTuple):
    names: tuple[str, str]
    department: str
    axes: list[tuple[Words, ...]]
    price: float
    features: Words


class Product(NamedTuple):
    brand: Brand
    type: ProductType
    line: str
    code: str
    features: Words
    variant: tuple[Words, ...]
    blurb: Words
    price: float
    weight: float
    barcode: str


class Products(World[Product]):
    def __init__(self, dice: Dice, size: int) -> None:
        super().__init__(dice, size)
        self.typos = dice.log_uniform(0.1, 0.8)
        self.kinship **= 0.6
        self._market = dice.weighted({"hardware": 5, "software": 2, "groceries": 2, "clothing": 1})
        self._coded = {"hardware": dice.uniform(0.7, 1), "clothing": dice.rate(0.4, 0.3, 1)}.get(self._market, 0)
        self._names, self._words = self.language.proper_names(), self.language.common_words()
        self._terms = self.language.terms()
        self._departments = self._words.title(dice.between(3, 25))
        self._types = [self._type() for _ in range(3 + int(size**0.5 * dice.log_uniform(0.3, 4)))]
        self._brands = [self._brand() for _ in range(2 + int(size**0.6 * dice.log_uniform(0.2, 3)))]
        self._lines = dice.uniform(0.2, 0.8) if self._coded > 0.5 else 1.0
        self._accessories = dice.rate(0.6, 0.03, 0.25)
        self._price_spread = dice.rate(0.92, 0.02, 0.35)
        self._blurb_length = round(dice.log_uniform(6, 45)) if dice.chance(0.5) else 0
        self.columns = [Column("title", Kind.TEXT, self._title, core=True)]
        if self._blurb_length:
            self.columns.append(Column("description", Kind.TEXT, self._description))
        self.columns += self.optional(
            (0.65, Column("brand", Kind.NAME, _brand_name)),
            (0.5 * self._coded, Column("model", Kind.CODE, lambda p, s: write_code(p.code, s))),
            (0.85, Column("price", Kind.CATEGORY, self._price)),
            (0.35, Column("category", Kind.CATEGORY, _category)),
            (0.12, Column("barcode", Kind.CODE, lambda p, s: p.barcode.zfill(s.pick("barcode", (0, 13, 14))))),
            (0.15, Column("weight", Kind.CATEGORY, self._weight)),
            (0.12, Column("variant", Kind.CATEGORY, lambda p, s: _spell(p.variant[0], s))),
        )

    def invent(self) -> Product:
        dice = self.dice
        brand = dice.skewed(self._brands)
        kind = dice.skewed(brand.types)
        line = self._names() if dice.chance(0.4) else " ".join(self._words.title(dice.geometric(0.45)))
        return Product(
            brand,
            kind,
            line if dice.chance(self._lines) else "",
            dice.code(brand.code) if dice.chance(self._coded) else "",
            self._features(kind),
            tuple([dice.skewed(axis) for axis in kind.axes]),
            self._blurb(kind),
            kind.price * dice.log_uniform(0.4, 2.5),
            dice.log_uniform(0.1, 30),
            brand.barcode + dice.digits(6),
        )

    def sibling(self, entity: Product) -> Product:
        dice = self.dice
        if dice.chance(self._accessories):
            other, name = self.invent(), dice.pick(_ACCESSORIES)
            target = join(name, "for", entity.brand.name, entity.line, entity.code)
            kind = other.type._replace(names=(target, target.replace(" for ", " compatible with ")))
            return other._replace(type=kind, line="", price=entity.price * dice.uniform(0.05, 0.3))
        other = entity._replace(barcode=entity.barcode[:-3] + dice.digits(3))
        if dice.chance(0.65):
            at = dice.between(0, len(entity.variant) - 1)
            value = dice.other(entity.type.axes[at], entity.variant[at])
            other = other._replace(variant=(*entity.variant[:at], value, *entity.variant[at + 1 :]))
            if entity.code and dice.chance(0.5):
                stem = entity.code.partition("/")[0]
                return other._replace(code=stem + dice.pick(("/", "")) + value[0][:2].upper().strip(' ".'))
        elif entity.code:
            other = other._replace(features=self._features(entity.type), blurb=self._blurb(entity.type))
        else:
            line = dice.replace_one((*entity.line.split(), ""), self._words().title())
            other = other._replace(line=join(*line), features=self._features(entity.type))
        price = entity.price * (1 if dice.chance(0.25) else dice.log_uniform(0.55, 1.8))
        return other._replace(
            code=self._next_code(entity.code), price=price, weight=entity.weight * dice.uniform(1, 1.3)
        )

    def identity(self, entity: Product) -> Hashable:
        return entity.brand.name, entity.code or (entity.type.names, entity.line, entity.variant)

    def change(self, entity: Product) -> Product:
        return entity._replace(price=entity.price * self.dice.uniform(0.5, 1.1), blurb=self._blurb(entity.type))

    def _type(self) -> ProductType:
        dice, noun = self.dice, self._words().title()
        name = join(*self._terms.title(dice.between(0, 1)), noun)
        synonym = join(self._terms().title(), noun if dice.chance(0.7) else "")
        axes = dice.sample(_AXES[self._market], dice.between(1, 2))
        features = self._terms.title(12)
        return ProductType((name, synonym), dice.skewed(self._departments), axes, dice.log_uniform(3, 900), features)

    def _brand(self) -> Brand:
        dice = self.dice
        name = dice.code("@@@") if dice.chance(0.15) else " ".join(self._names.phrase(dice.geometric(0.2)))
        pattern = dice.pick(_CODES)
        pattern = pattern.replace("@", dice.code("@"), 1) if dice.chance(0.6) else pattern
        return Brand(name, pattern, dice.digits(6), [dice.skewed(self._types) for _ in range(dice.between(1, 8))])

    def _features(self, kind: ProductType) -> Words:
        return tuple(dict.fromkeys([self.dice.pick(kind.features) for _ in range(self.dice.between(1, 5))]))

    def _blurb(self, kind: ProductType) -> Words:
        """Make the phrases from which each shop builds its description."""
        dice = self.dice
        return tuple(
            [
                join(dice.pick(kind.features).lower(), *self._words.phrase(3, 0.4))
                if dice.chance(0.7)
                else f"{dice.between(2, 120)} {dice.pick(kind.features).lower()}"
                for _ in range(self._blurb_length // 4)
            ]
        )

    def _next_code(self, code: str) -> str:
        places = [at for at, c in enumerate(code) if c.isdigit()]
        for at in self.dice.sample(places, min(len(places), self.dice.geometric(0.35))):
            code = code[:at] + self.dice.other("0123456789", code[at]) + code[at + 1 :]
        return code

    def _title(self, product: Product, style: Style) -> str:
        dice, code = self.dice, product.code
        if not style.does("code in title", 0.8) or style.sometimes("code forgotten", 0.3):
            code = ""
        elif code and style.sometimes("code ending", 0.2):
            code = code.partition("/")[0] if "/" in code else code + dice.pick(("-US", "A", "/EU", "-01"))
        code = write_code(code, style)
        variant = [_spell(value, style) for value in product.variant if not style.sometimes("no variant", 0.2)]
        features = dice.subset(product.features, style.pick("features", (0, 0.3, 0.5, 0.8, 1)))
        if style.sometimes("own features", 0.7):
            features += self._terms.title(dice.between(1, 3))
        parts = (
            "" if style.sometimes("no brand", 0.5) or style.does("never brand", 0.15) else _brand_name(product, style),
            "" if code and style.sometimes("no line", 0.4) else product.line,
            code and style.pick("code form", ("{}", "{}", "{}", "- {}", "({})", "Model {}")).format(code),
            " ".join(features),
            ""
            if product.line and style.sometimes("no type", 0.4)
            else product.type.names[style.sometimes("synonym", 0.7)],
            style.pick("variant form", ("{}", "{}", "({})", "- {}")).format(" ".join(variant)) if variant else "",
        )
        title = join(*[parts[at] for at in style.pick("order", _ORDERS)]).lstrip("- ")
        if style.does("clipped words", 0.08):
            title = " ".join([shorten(word) if word.isalpha() else word for word in title.split()])
        if style.sometimes("stock number", 0.25):
            title = f"{title} {dice.digits(6)}"
        return f"{title} {style.pick('puff word', _PUFF)}" if style.sometimes("puff", 0.5) else title

    def _description(self, product: Product, style: Style) -> str:
        phrases = self.dice.subset(product.blurb, style.pick("blurb", (0.1, 0.3, 0.6, 0.9, 1)))
        if style.does("own blurb", 0.5):
            phrases += self._blurb(product.type)[: 1 + len(phrases)]
            self.dice.shuffle(phrases)
        if style.does("title in description", 0.4):
            phrases.insert(0, self._title(product, style))
        if style.does("shop terms", 0.2):
            phrases.append(style.pick("terms", ("one year limited warranty", "usually ships within 2 working days")))
        return style.pick("blurb separator", (". ", ", ", "; ", " - ")).join(phrases)

    def _price(self, product: Product, style: Style) -> str:
        markup = style.pick("markup", (0, 0, -0.7, 0.7)) + self.dice.gauss(0, 1) * self.dice.chance(0.8)
        price = product.price * 2.7 ** (markup * self._price_spread)
        return write_price(int(price) + style.pick("cents", (0.99, 0.99, 0.95, 1, price % 1)), style)

    def _weight(self, product: Product, style: Style) -> str:
        weight = product.weight * (self.dice.uniform(1, 1.4) if style.does("with packaging", 0.3) else 1)
        return style.pick("weight", ("{:.1f}", "{:.2f} lb", "{:.1f} pounds", "{1:.2f} kg")).format(weight, weight / 2.2)


def _spell(spellings: Words, style: Style) -> str:
    return spellings[style.pick("spelling", (0, 0, 0, 1, 1, 2, 3)) % len(spellings)]


def _brand_name(product: Product, style: Style) -> str:
    name = product.brand.name
    return f"{name} {('Inc.', 'Corporation', 'Brands')[len(name) % 3]}" if style.sometimes("firm", 0.3) else name


def _category(product: Product, style: Style) -> str:
    department, kind = product.type.department, product.type.names[0].partition(" for ")[0]
    return write_category(style.pick("category depth", (department, kind, f"{department} > {kind}")), style)
