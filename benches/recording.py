"""Records docs/dashboard.gif for the README, from what the dashboard writes to a real pty.

Run it as `benches/run recording`. It needs the DejaVu fonts: `apt-get install fonts-dejavu-core`.
"""

import os
import re
import tempfile

import pyte
from dashboard import Dashboard
from PIL import Image, ImageDraw, ImageFont
from pyte.screens import Char

COLUMNS, ROWS = 100, 28
WIDTH, HEIGHT = 9, 18
FRAME_SECONDS = 0.1
# Keys, and the seconds to watch after them. The search comes first, at twice its usual pace.
SEARCH = b"\x0c>"
# Then come the answer, the other finding, a whole row, and the tour.
SCRIPT = [(b"", 4.0), (b"j", 2.5), (b"k\r", 2.5), (b"\rT", 14.0)]

PAPER, FAINT = "#191a1f", "#858890"
# By pyte's names, in which yellow is brown.
INKS = {
    "default": "#d8dae0",
    "red": "#e0605a",
    "green": "#6cb85c",
    "brown": "#d9a528",
    "blue": "#4682e6",
    "magenta": "#bd6cc8",
    "cyan": "#35b0ba",
}
FONTS = [ImageFont.truetype(f"DejaVuSansMono{weight}.ttf", 15) for weight in ("", "-Bold")]
BRAILLE = [(0, 0), (0, 1), (0, 2), (1, 0), (1, 1), (1, 2), (0, 3), (1, 3)]


def with_dim_as_italic(written: bytes) -> bytes:
    """pyte does not keep the dim attribute, and the dashboard never uses italics."""
    return re.sub(rb"(\x1b\[0(?:;1)?);2\b", rb"\1;3", written)


def draw_cell(pen: ImageDraw.ImageDraw, x: int, y: int, cell: Char) -> None:
    """Blocks and braille are drawn by hand, as terminals do, so that they join."""
    ink, code = FAINT if cell.italics else INKS[cell.fg], ord(cell.data)
    right, bottom = x + WIDTH - 1, y + HEIGHT - 1
    if cell.reverse:
        pen.rectangle((x, y, right, bottom), ink)
        ink = PAPER
    if "▁" <= cell.data <= "█":
        pen.rectangle((x, bottom + 1 - HEIGHT * (code - 0x2580) // 8, right, bottom), ink)
    elif code >> 8 == 0x28:
        for across, down in (dot for bit, dot in enumerate(BRAILLE) if code >> bit & 1):
            left, top = x + 1 + across * WIDTH // 2, y + 1 + down * HEIGHT // 4
            pen.rectangle((left, top, left + 1, top + 1), ink)
    else:
        pen.text((x, y), cell.data, ink, FONTS[cell.bold])


def picture(screen: pyte.Screen) -> Image.Image:
    image = Image.new("RGB", (COLUMNS * WIDTH, ROWS * HEIGHT), PAPER)
    pen = ImageDraw.Draw(image)
    for row in range(ROWS):
        for column in range(COLUMNS):
            draw_cell(pen, column * WIDTH, row * HEIGHT, screen.buffer[row][column])
    return image


def record() -> list[bytes]:
    """What was written during each frame."""
    dashboard = Dashboard("docs/parts.csv", columns=COLUMNS, rows=ROWS)
    dashboard.press(SEARCH)
    frames = [dashboard.read_for(FRAME_SECONDS)]
    while b"Why" not in frames[-1]:
        frames.append(dashboard.read_for(FRAME_SECONDS))
    for keys, seconds in SCRIPT:
        dashboard.press(keys)
        frames += [dashboard.read_for(FRAME_SECONDS) for _ in range(round(seconds / FRAME_SECONDS))]
    dashboard.end()
    return frames


def main() -> None:
    with tempfile.TemporaryDirectory() as state:
        os.environ.update(XDG_STATE_HOME=state, TERM="xterm", NO_COLOR="")
        frames = record()
    screen = pyte.Screen(COLUMNS, ROWS)
    stream, pictures = pyte.ByteStream(screen), []
    for written in frames:
        stream.feed(with_dim_as_italic(written))
        pictures.append(picture(screen))
    # With one palette, a frame stores only what changed.
    palette = pictures[-1].quantize(64, Image.Quantize.MAXCOVERAGE)
    first, *rest = (one.quantize(palette=palette, dither=Image.Dither.NONE) for one in pictures)
    milliseconds = 1000 * FRAME_SECONDS
    first.save(
        "docs/dashboard.gif", save_all=True, append_images=rest, duration=milliseconds, loop=0
    )


if __name__ == "__main__":
    main()
