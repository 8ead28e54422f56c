"""Films the page on a running server, for the top of the README.

python -m scripts.make_animation http://127.0.0.1:8000
"""

import base64
import math
import sys
from collections.abc import Iterator
from pathlib import Path

from benchmarks.browsing import VIEWPORT, chromium
from tests.browser.driving import Lab

TARGET = Path(__file__).parents[1] / "docs/tour.gif"
FRAME_MS, PAUSE_MS = 90, 1500
ROLLING_FRAMES, DRAGGING_FRAMES = 16, 10

# The page's own encoder, which keeps only the pixels that change.
_ENCODE = """async (frames) => {
    const { choosePalette, gifEncoder } = await load("exports/gif-encoder.js");
    const context = new OffscreenCanvas(innerWidth, innerHeight).getContext("2d");
    const pixels = [];
    for (const [png] of frames) {
        const blob = await (await fetch(`data:image/png;base64,${png}`)).blob();
        context.drawImage(await createImageBitmap(blob), 0, 0);
        const { data } = context.getImageData(0, 0, innerWidth, innerHeight);
        pixels.push(new Uint32Array(data.buffer));
    }
    const palette = choosePalette([pixels[0], pixels.at(-1)]);
    const gif = gifEncoder(innerWidth, innerHeight, palette);
    frames.forEach(([, milliseconds], index) => gif.add(pixels[index], milliseconds));
    const reader = new FileReader();
    await new Promise((onload) => Object.assign(reader, { onload }).readAsDataURL(gif.finish()));
    return reader.result.split(",")[1];
}"""


def roll(lab: Lab) -> Iterator[int]:
    length = lab.run("async () => (await load('clock.js')).clock.length.value")
    for frame in range(ROLLING_FRAMES):
        step = round(0.8 * frame + math.expm1(frame / 5))
        lab.run("async (step) => (await load('clock.js')).clock.seek(step)", min(step, length))
        yield FRAME_MS
    lab.run("async () => (await load('clock.js')).clock.seek(Infinity)")
    yield PAUSE_MS


def tour(lab: Lab) -> Iterator[int]:
    """Yields how long each frame lasts, while it is on show."""
    lab.open_example("himmelblau")
    lab.update(slope=False)
    lab.page.mouse.click(*lab.pixel(lab.scene["balls"][0]["start"]))
    lab.page.mouse.move(0, 0)
    yield PAUSE_MS // 2
    yield from roll(lab)
    x, y = lab.scene["balls"][0]["start"]
    lab.page.mouse.move(*lab.pixel((x, y)))
    lab.page.mouse.down()
    for frame in range(1, DRAGGING_FRAMES + 1):
        share = frame / DRAGGING_FRAMES
        lab.page.mouse.move(*lab.pixel((x - 1.1 * share**2, y + 4.2 * share)))
        yield 2 * FRAME_MS
    lab.page.mouse.up()
    lab.page.mouse.move(0, 0)
    yield PAUSE_MS
    lab.update(surface=True)
    yield from roll(lab)


def main() -> None:
    with chromium("--disable-gpu", "--enable-unsafe-swiftshader") as browser:
        lab = Lab(browser.new_page(viewport=VIEWPORT), sys.argv[1])
        frames = []
        for milliseconds in tour(lab):
            lab.settle()
            frames.append([base64.b64encode(lab.page.screenshot()).decode(), milliseconds])
        TARGET.write_bytes(base64.b64decode(lab.run(_ENCODE, frames)))
    print(f"{TARGET}: {len(frames)} frames, {TARGET.stat().st_size / 1000:.0f} kB")


if __name__ == "__main__":
    main()
