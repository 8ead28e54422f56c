import base64
import csv
from xml.etree import ElementTree

import numpy as np
import pytest
from playwright.sync_api import expect

from tests.browser.driving import Lab

MARKUP = "</script><img src=x>&amp;\"'"
ORANGE = [255, 143, 36]
SVG = "{http://www.w3.org/2000/svg}"

# Through the browser's own decoders: the size, the number of frames, and each frame's pixels.
_DECODE = """async ([encoded, type, wanted]) => {
    const decoder = new ImageDecoder({ data: Uint8Array.fromBase64(encoded), type });
    await decoder.tracks.ready;
    await decoder.completed;
    const count = decoder.tracks.selectedTrack.frameCount;
    const frames = [];
    for (const index of wanted) {
        const { image } = await decoder.decode({ frameIndex: (index + count) % count });
        const [width, height] = [image.displayWidth, image.displayHeight];
        const context = new OffscreenCanvas(width, height).getContext("2d");
        context.drawImage(image, 0, 0);
        const bytes = new Uint8Array(context.getImageData(0, 0, width, height).data.buffer);
        frames.push([width, bytes.toBase64()]);
        image.close();
    }
    return frames;
}"""


@pytest.fixture(scope="module")
def lasting_lab(open_lasting_page):
    return Lab(open_lasting_page(permissions=["clipboard-read", "clipboard-write"]))


@pytest.fixture
def lab(lasting_lab):
    """A ball that halves its way from x = 4 to 0.25, across a picture from −5 to 5."""
    lasting_lab.update(panel="descend", curvature=False)
    balls = [{"start": [4], "name": MARKUP}]
    lasting_lab.open("x^2", balls=balls, domain=[[-5, 5]], learning_rate=0.25, steps=4)
    return lasting_lab


def choose(lab, item):
    lab.page.get_by_role("button", name="Share", exact=True).click()
    lab.page.get_by_role("button", name=item, exact=True).click()


def save(lab, item, folder):
    with lab.page.expect_download() as download:
        choose(lab, item)
    path = folder / download.value.suggested_filename
    download.value.save_as(path)
    return path


def decoded(lab, contents, kind, wanted):
    frames = lab.page.evaluate(_DECODE, [base64.b64encode(contents).decode(), kind, wanted])
    return [
        np.frombuffer(base64.b64decode(pixels), np.uint8).reshape(-1, width, 4)[..., :3]
        for width, pixels in frames
    ]


def is_ball_at(lab, image, x):
    """The picture of a curve is exported whole, so only its scale differs from the page's."""
    box = lab.page.locator("#stage .picture").bounding_box()
    across, down = np.subtract(lab.pixel([x, x * x]), [box["x"], box["y"]])
    zoom = image.shape[1] / box["width"]
    return image[round(down * zoom), round(across * zoom)].tolist() == ORANGE


def test_pictures_hold_the_ball_where_the_page_has_it(lab, tmp_path):
    (png,) = decoded(lab, save(lab, "Picture (PNG)", tmp_path).read_bytes(), "image/png", [0])
    assert is_ball_at(lab, png, 0.25)
    assert not is_ball_at(lab, png, -3)

    gif = save(lab, "Animation (GIF)", tmp_path).read_bytes()
    first, last = decoded(lab, gif, "image/gif", [0, -1])
    assert [is_ball_at(lab, first, x) for x in (4, 0.25)] == [True, False]
    assert is_ball_at(lab, last, 0.25)
    expect(lab.page.locator("#step-counter")).to_have_text("step 4 of 4")


def test_the_gif_encoder_loses_nothing_of_a_noisy_picture(lab):
    greys = np.random.default_rng(0).integers(0, 200, (2, 150, 100))
    encoded = lab.run(
        """async (frames) => {
            const { choosePalette, gifEncoder } = await load("exports/gif-encoder.js");
            const opaque = (grey) => 0xff000000 + grey * 0x10101;
            const pixels = frames.map((greys) => Uint32Array.from(greys, opaque));
            const gif = gifEncoder(100, 150, choosePalette(pixels));
            for (const frame of pixels) gif.add(frame, 50);
            return (await gif.finish().bytes()).toBase64();
        }""",
        greys.reshape(2, -1).tolist(),
    )
    frames = decoded(lab, base64.b64decode(encoded), "image/gif", [0, 1])
    np.testing.assert_array_equal(np.array(frames)[..., 1], greys)


def test_the_svg_has_every_label_as_plain_text(lab, tmp_path):
    for panel in ("descend", "convexity"):
        lab.update(panel=panel)
        root = ElementTree.parse(save(lab, "Picture (SVG)", tmp_path)).getroot()
        layers = root.find(f"{SVG}g[@id='layers']")
        written = [text.text for text in layers.iter(f"{SVG}text") if text.get("fill") != "none"]
        rulers = {"x", "f(x)", *(str(tick).replace("-", "−") for tick in range(-10, 30))}
        assert [text for text in written if text not in rulers] == lab.texts
        assert {"x", "f(x)", "−4", "4"} <= set(written)
        assert (MARKUP if panel == "descend" else "a") in written
        assert root.find(f".//{SVG}path[@class='js-line']") is not None


def test_the_replay_plays_from_a_file(lab, tmp_path, browser):
    path = save(lab, "Offline replay (HTML)", tmp_path)
    assert path.stat().st_size < 150_000
    with browser.new_context(offline=True, reduced_motion="reduce") as context:
        page, trouble = context.new_page(), []
        page.on("console", lambda message: trouble.append(message.text))
        page.on("pageerror", lambda error: trouble.append(str(error)))
        page.goto(path.as_uri())
        counter, layers = page.locator("#controls span"), page.locator("#layers")
        expect(counter).to_have_text("step 4 of 4")
        expect(page.locator("h1 math")).to_be_visible()
        expect(page.locator("li")).to_contain_text([MARKUP])
        expect(page.locator("li")).to_contain_text([lab.runs[0]["reply"]["message"]])
        end = layers.inner_html()
        page.get_by_label("Step").fill("0")
        expect(counter).to_have_text("step 0 of 4")
        assert layers.inner_html() != end
        page.get_by_role("button", name="Play").click()
        expect(counter).to_have_text("step 4 of 4")
        assert layers.inner_html() == end
        assert (page.locator("img").count(), trouble) == (0, [])


def test_each_frame_waits_for_the_layers_that_ask_the_server(lab):
    lab.open("x^3", [[1]], domain=[[-1, 2]], learning_rate=0.1, steps=2, curvature=True)
    frames = lab.run("""async () => {
        const { stage } = await load("stage.js");
        const { film } = await load("exports/filming.js");
        const { layerMarks } = await load("exports/still.js");
        const frames = [];
        const curvature = () => layerMarks(stage).join().match(/f″[^<]*/)[0];
        await film("Test", (step) => frames.push([step, curvature()]));
        return frames;
    }""")
    # x is 1, 0.7 and 0.553, and f″ is 6x.
    assert set(map(tuple, frames)) == {
        ("step 0 of 2", "f″ = 6"),
        ("step 1 of 2", "f″ = 4.2"),
        ("step 2 of 2", "f″ = 3.318"),
    }


def test_closing_the_dialog_stops_an_animation(lab):
    lab.update(learning_rate=1e-4, steps=5000)
    choose(lab, "Animation (GIF)")
    lab.page.get_by_role("dialog", name="Making the GIF").press("Escape")
    expect(lab.page.locator("#toast")).to_have_text("Stopped. Nothing was saved.")
    expect(lab.page.locator("#step-counter")).to_have_text("step 5000 of 5000")


def test_the_table_and_the_code_are_the_selected_balls(lab, tmp_path, server_url):
    lab.update(balls=[{"start": [4]}, {"start": [-2]}], selected=1)
    table = save(lab, "Steps (CSV)", tmp_path).read_text("utf-8-sig")
    rows = list(csv.reader(table.splitlines()))
    assert rows[:3] == [
        ["step", "x", "f", "df/dx"],
        ["0", "-2.0", "4.0", "-4.0"],
        ["1", "-1.0", "1.0", "-2.0"],
    ]
    for title, part in [
        ("curl", f"curl -sS {server_url}/trajectory "),
        ("Python", "start=[-2.0]"),
        ("PyTorch", "torch.optim.SGD([point], lr=0.25)"),
    ]:
        choose(lab, f"Copy as {title}")
        expect(lab.page.locator("#toast")).to_contain_text(f"{title} code copied")
        assert part in lab.page.evaluate("() => navigator.clipboard.readText()")
