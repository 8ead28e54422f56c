"""Drives the page as a user does, and reads its state through the page's own modules."""

_IMPORT = """(name) => import(
    new URL(name, document.querySelector("script[src$='/js/main.js']").src).href)"""

_SETTLE = """async () => {
    const [{ working }, { view }] = [await load("api.js"), await load("landscape.js")];
    const { stage } = await load("stage.js");
    const busy = () => working.value || !view.value || stage.preview;
    const deadline = performance.now() + 60_000;
    for (let calm = 0; calm < 3; calm = busy() ? 0 : calm + 1) {
        if (performance.now() > deadline) throw new Error("The page never caught up.");
        await new Promise(requestAnimationFrame);
    }
}"""

_RESTORE = """async (saved) => {
    const { kept, rejected } = (await load("scene/schema.js")).sift(saved);
    (await load("scene.js")).dispatch("openScene", kept);
    return rejected;
}"""

_PIXEL = """async ([at, module, name]) => {
    const picture = (await load(module))[name];
    const { left, top } = picture.canvas.getBoundingClientRect();
    const [x, y] = picture.frame.value.toPixel(at);
    return [left + x, top + y];
}"""


class Lab:
    """The page, loaded and caught up. Unless `motion` is set, runs show their end at once."""

    def __init__(self, page, url="/", motion=False):
        self.page = page
        page.emulate_media(reduced_motion="no-preference" if motion else "reduce")
        page.goto(url)
        self.settle()

    def run(self, function, argument=None):
        """Calls a JavaScript function, in which `await load("scene.js")` gives a module."""
        script = f"(argument) => {{ const load = {_IMPORT}; return ({function})(argument); }}"
        return self.page.evaluate(script, argument)

    def settle(self):
        self.run(_SETTLE)

    def dispatch(self, event, *details):
        self.run("async (all) => (await load('scene.js')).dispatch(...all)", [event, *details])
        self.settle()

    def open(self, function, starts=(), **fields):
        patch = {"function": function, "balls": [{"start": start} for start in starts]} | fields
        self.dispatch("openFunction", patch)

    def open_example(self, name):
        self.press("Examples")
        self.page.locator(f"[data-example='{name}']").click()
        self.settle()

    def restore(self, saved):
        """Opens a scene as a link does. Gives the fields that were refused."""
        refused = self.run(_RESTORE, saved)
        self.settle()
        return refused

    def update(self, **patch):
        self.dispatch("amend", patch)

    def fill(self, label, text):
        self.page.get_by_label(label, exact=True).filter(visible=True).fill(text)
        self.settle()

    def type(self, label, text, delay=0):
        """Replaces a box's text key by key, and leaves the cursor in it."""
        box = self.page.get_by_label(label, exact=True).filter(visible=True)
        box.click()
        box.select_text()
        self.page.keyboard.type(text, delay=delay)
        self.settle()

    def await_address(self):
        self.run("""async () => {
            const { addressBehind } = await load("share/address.js");
            while (addressBehind.value) await new Promise((done) => setTimeout(done, 20));
        }""")

    def reload(self):
        self.await_address()
        self.page.reload()
        self.settle()

    def choose(self, label, value):
        self.page.get_by_label(label, exact=True).filter(visible=True).select_option(value)
        self.settle()

    def press(self, name, role="button"):
        self.page.get_by_role(role, name=name, exact=True).click()
        self.settle()

    def unfold(self, title):
        closed = self.page.locator("details:not([open]) > summary", has_text=title)
        for summary in closed.filter(visible=True).all():
            summary.click()

    @property
    def scene(self):
        return self.run("async () => (await load('scene.js')).scene")

    @property
    def saved(self):
        """The scene as a link or a file would hold it."""
        return self.run("async () => (await load('share/saving.js')).save().scene")

    @property
    def runs(self):
        return self.run("async () => (await load('runs.js')).runs.value")

    @property
    def texts(self):
        """What the stage's layers write."""
        return self.run("""async () => {
            const texts = [];
            const text = (_, words) => texts.push(words);
            const clip = (_, draw) => draw();
            const { stage } = await load("stage.js");
            stage.paint({ path() {}, circles() {}, image() {}, text, clip });
            return texts;
        }""")

    def pixel(self, at, module="stage.js", name="stage"):
        """Where a place on the stage is in the window. On a curve, `at` is (x, height)."""
        return self.run(_PIXEL, [list(at), module, name])

    def click(self, at):
        self.page.mouse.click(*self.pixel(at))
        self.settle()

    def drag(self, source, target):
        self.page.mouse.move(*self.pixel(source))
        self.page.mouse.down()
        self.page.mouse.move(*self.pixel(target), steps=4)
        self.page.mouse.up()
        self.settle()
