"""Invented prices, drawn as shops and cameras draw them, with the place of every glyph."""

import io
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from random import Random

import numpy as np
from PIL import Image, ImageDraw, ImageFilter, ImageFont

LINES_PER_STYLE = 6  # drawing glyphs costs more than setting them
HAN = "价格售现特促销会员到手起暂无报面议已完罄货下架市场原优惠券后折每件个台米月平方千百亿套售人民币登录查看"
WORDS = [
    "RMB",
    "CNY",
    "USD",
    "EUR",
    "US",
    "HK",
    "Price",
    "Now",
    "Sale",
    "Only",
    "from",
    "Sold",
    "out",
    "Call",
    "N/A",
    "Free",
    "each",
    "K",
    "M",
    "-",
    "~",
    "/",
    "%",
    ":",
    "+",
    "(",
    ")",
    "*",
    "TBA",
    "New",
]
# Stand-ins for glyphs in smaller type. Raised cents have no point before them, so they must not pass for digits.
RAISED, SMALL, SMALL_AS = "⁰¹²³⁴⁵⁶⁷⁸⁹", "₀₁₂₃₄₅₆₇₈₉ұ", "0123456789¥"
_DRAWN_AS = str.maketrans(f"{RAISED}{SMALL}Ұ", f"0123456789{SMALL_AS}Y")

Centres = list[tuple[str, float]]


@dataclass
class Style:
    font: ImageFont.FreeTypeFont
    han_font: ImageFont.FreeTypeFont
    is_smooth: bool
    is_display: bool
    _glyphs: dict[str, tuple[np.ndarray, float]] = field(default_factory=dict)

    def glyph(self, character: str) -> tuple[np.ndarray, float]:
        """A glyph drawn half an em into its canvas, and its advance. `Ұ` stands for the yuan sign with one bar."""
        if character not in self._glyphs:
            font, size = self.han_font if character > "\u3000" else self.font, int(self.font.size)
            if character in RAISED + SMALL:
                font = font.font_variant(size=max(round(size * 0.68), 8))
            image = Image.new("L", (2 * size + 2, 2 * size))
            draw = ImageDraw.Draw(image)
            draw.fontmode = "L" if self.is_smooth else "1"
            shown = character.translate(_DRAWN_AS)
            draw.text((size // 2, size * (1.15 if character in RAISED else 1.4) // 1), shown, 255, font, anchor="ls")
            if character == "Ұ" and (box := image.getbbox()):
                inset, level = (box[2] - box[0]) // 6, box[1] + (box[3] - box[1]) * 0.6
                draw.line((box[0] + inset, level, box[2] - 1 - inset, level), 255, max(size // 13, 1))
            self._glyphs[character] = np.asarray(image), draw.textlength(shown, font)
        return self._glyphs[character]


def rendered_lines(
    families: Sequence[Sequence[Path]], han: Sequence[Path], random: Random
) -> Iterator[tuple[Image.Image, Centres]]:
    """Images without end, each with its characters and the columns of their centres."""
    while True:
        path = random.choice(random.choice(families))
        is_display = path.name.startswith("DSEG")
        size = random.choice((random.randint(9, 14), random.randint(10, 20), random.randint(14, 40)))
        is_photo = is_display and random.random() < 0.5
        size = 44 if is_photo else size
        fonts = [
            ImageFont.truetype(file, size, layout_engine=ImageFont.Layout.BASIC) for file in (path, random.choice(han))
        ]
        style = Style(fonts[0], fonts[1], size < 10 or random.random() < 0.72, is_display)
        for _ in range(LINES_PER_STYLE):
            ink, centres = _set_line(_text(random, is_display), style, random)
            if centres:
                ink, centres = _distort(ink, centres, random, is_photo)
                if not style.is_smooth and size > 12:
                    ink = ink.point([0] * 100 + [255] * 156)
                yield _paint(_photograph(ink, random) if is_photo else ink, random), centres


def _text(random: Random, is_display: bool) -> str:
    whole = "".join(random.choices("0123456789", k=random.choice((1, 2, 2, 3, 3, 4, 4, 5, 6))))
    if not is_display and random.random() < 0.5:
        whole = f"{int(whole):,}"
    number = whole + random.choice(("", ".00", f".{random.randrange(10)}", *[f".{random.randrange(100):02}"] * 2))
    if is_display:
        return number + "." * (number == whole and random.random() < 0.4)
    if random.random() < 0.06:
        cents = random.choice(("." + "".join(random.choices(SMALL[:10], k=2)), "".join(random.choices(RAISED, k=2))))
        return random.choice("ұұ¥$") + whole + cents
    if random.random() < 0.06:
        number = number.translate(str.maketrans(".,", ",."))
    words = random.choice(("".join(random.choices(HAN, k=random.randint(1, 3))), random.choice(WORDS)))
    sign = random.choice(("", "", "¥", "¥", "￥", "Ұ", "ұ", "$", "€", "£")) + random.choice(("", "", "", " "))
    shapes = (
        sign + number,
        number + random.choice(("元", "万", "万元", " €", "元起")),
        f"{words}{random.choice(('', ' '))}{sign}{number}",
        sign + number + random.choice((words, f"-{whole}")),
        words + random.choice(("", " " + random.choice(WORDS))),
    )
    return random.choices(shapes, (80, 7, 5, 4, 4))[0]


def _set_line(text: str, style: Style, random: Random) -> tuple[Image.Image, Centres]:
    size = int(style.font.size)
    tracking = random.choice((0, 0, 0, random.uniform(-0.06, 0.1), random.uniform(0, 0.5))) * size
    canvas = np.zeros((2 * size, (2 * len(text) + 3) * size), np.uint8)
    x, centres = 0.0, []
    for character in text:
        pixels, advance = style.glyph(character)
        columns = np.flatnonzero(pixels.any(axis=0))
        if len(columns):
            area = canvas[:, round(x) : round(x) + pixels.shape[1]]
            np.maximum(area, pixels, out=area)
            centres.append((character, round(x) + (columns[0] + columns[-1] + 1) / 2))
        x += advance + (max(tracking, 0) if style.is_display and advance else tracking if advance else 0)
    return Image.fromarray(canvas[size // 3 : -(size // 5), : round(x) + size + 2]), centres


def _distort(ink: Image.Image, centres: Centres, random: Random, is_photo: bool) -> tuple[Image.Image, Centres]:
    """Other typefaces are mostly these, a little wider, narrower, heavier or more slanted."""
    if random.random() < 0.08 and not is_photo:
        ink = Image.fromarray(np.maximum(pixels := np.asarray(ink), np.roll(pixels, 1, axis=1)))
        centres = [(character, x + 0.5) for character, x in centres]
    if not is_photo and random.random() < 0.6:
        return ink, centres
    stretch = random.uniform(0.6, 1.05) if is_photo else random.uniform(0.82, 1.4)
    slant = random.choice((0, 0, random.uniform(-0.05, 0.2)))
    middle = ink.height / 2
    matrix = (1 / stretch, slant, -slant * middle, 0, 1, random.choice((0, random.random())))
    ink = ink.transform(
        (round(ink.width * stretch), ink.height), Image.Transform.AFFINE, matrix, Image.Resampling.BICUBIC
    )
    drop = {".": 0.2 * ink.height, ",": 0.24 * ink.height}
    return ink, [(character, (x - slant * drop.get(character, 0)) * stretch) for character, x in centres]


def _photograph(ink: Image.Image, random: Random) -> Image.Image:
    """Blurred, unevenly lit and thresholded, with specks along the edges of the digits' band."""
    noise = np.random.default_rng(random.getrandbits(32))
    coarse = noise.normal(0, random.uniform(5, 28), (ink.height // 4, ink.width // 4)).astype(np.float32)
    grain = np.asarray(Image.fromarray(coarse).resize(ink.size, Image.Resampling.BILINEAR))
    pixels = np.asarray(ink.filter(ImageFilter.GaussianBlur(random.uniform(0.8, 2.4)))) + grain
    image = Image.fromarray(((pixels > random.uniform(45, 120)) * 255).astype(np.uint8))
    _, top, _, bottom = ink.getbbox() or (0, 0, 0, 0)
    for _ in range(random.choice((0, 4, 12))):
        x, y = random.uniform(0, ink.width), random.choice((top - 4, top - 2, top, bottom - 1))
        ImageDraw.Draw(image).ellipse((x, y, x + random.uniform(1, 10), y + random.uniform(1, 5)), 255)
    return image


def _paint(ink: Image.Image, random: Random) -> Image.Image:
    def colour(low: int, high: int) -> tuple[int, ...]:
        return tuple(random.randint(low, high) for _ in range(3))

    vivid = tuple(random.sample((random.randint(150, 255), random.randint(0, 130), random.randint(0, 60)), 3))
    colours = [random.choice((colour(0, 90), vivid)), random.choice(((255, 255, 255), colour(210, 255)))]
    text, background = colours[:: random.choice((1, 1, -1))]
    image = Image.new("RGB", ink.size, background)
    image.paste(text, mask=ink)
    if random.random() < 0.3:
        image.save(buffer := io.BytesIO(), "JPEG", quality=random.randint(25, 85))
        return Image.open(buffer).convert("RGBA")
    return image.convert("RGBA")
