"""Drives the Data panel as a user does."""

from tests.browser.driving import Lab

_DRAWN = """async ([module, name]) => {
    const drawn = { texts: [], gold: 0 };
    const text = (_, words) => drawn.texts.push(words);
    const circles = (all, _, { fill }) => { if (fill === "gold") drawn.gold += all.length; };
    const picture = (await load(`data/${module}.js`))[name];
    picture.paint({ path() {}, image() {}, circles, text, clip: (_, draw) => draw() });
    return drawn;
}"""


class DataLab(Lab):
    def __init__(self, page, url="/"):
        super().__init__(page, url)
        self.update(panel="data")

    def show(self, data, **fields):
        return self.restore({"data": data, "panel": "data"} | fields)

    def signal(self, module, name):
        return self.run(f"async () => (await load('data/{module}.js')).{name}.value")

    def drawn(self, module, name):
        """What a picture's layers write, and how many points they light."""
        return self.run(_DRAWN, [module, name])

    def data_pixel(self, at):
        """Where a place in the picture of the data is in the window."""
        return self.pixel(at, "data/scatter.js", "scatter")

    def upload(self, name, content):
        self.press("Your file…" if self.scene["data"] else "Your own file…")
        file = {"name": name, "mimeType": "application/octet-stream", "buffer": content}
        self.page.locator("#data-dialog [type=file]").set_input_files(file)
        self.settle()

    def cells(self, selector):
        rows = self.page.locator(f"{selector} tbody tr").all()
        return [row.locator("td").all_text_contents() for row in rows]
