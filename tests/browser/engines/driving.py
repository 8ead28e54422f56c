"""`Lab` through WebDriver, which drives a system's own Firefox and WebKit as Playwright cannot."""

import io

from PIL import Image
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.wait import WebDriverWait

from tests.browser.driving import Lab

CLASSROOM = "http://classroom.test/"

# A module that threw while the page loaded throws again when it is imported.
_WATCH = """async () => {
    const main = document.querySelector("script[src$='/js/main.js']").src;
    window.load = (name) => import(new URL(name, main).href);
    window.errors = [];
    addEventListener("error", (event) => errors.push(event.message));
    addEventListener("unhandledrejection", (event) => errors.push(String(event.reason)));
    await Promise.all([...document.querySelectorAll("[type=module]")].map(({ src }) => load(src)));
}"""

_NAMED = """(name) => [...document.querySelectorAll("button, [role=switch], input, textarea")]
    .filter((one) => one.getClientRects().length)
    .find((one) => [one.getAttribute("aria-label"), one.innerText, one.labels?.[0]?.innerText]
        .some((text) => text?.trim() === name || text?.startsWith(`${name}\\n`)))"""


class EngineLab(Lab):
    def __init__(self, driver):
        self.driver = driver
        self.visit(CLASSROOM)
        self.resize(1280, 720)

    def visit(self, url):
        # Otherwise an address that differs only after the # would not load anew.
        self.driver.get("about:blank")
        self.driver.get(url)
        # In Firefox an ordinary WebDriver script would import its own copy of each module.
        in_page = self.driver.script.execute if self.driver.name == "firefox" else self.run
        in_page(_WATCH)
        self.settle()

    def run(self, function, argument=None):
        return self.driver.execute_script(f"return ({function})(arguments[0])", argument)

    def resize(self, width, height):
        bars = self.run("() => [outerWidth - innerWidth, outerHeight - innerHeight]")
        self.driver.set_window_size(width + bars[0], height + bars[1])
        self.wait_for(f"() => innerWidth === {width}")
        self.settle()

    def take_errors(self):
        return self.run("() => errors.splice(0)")

    def wait_for(self, function, argument=None):
        wait = WebDriverWait(self.driver, 60, poll_frequency=0.1)
        return wait.until(lambda _: self.run(function, argument), f"{function} of {argument}")

    def find(self, selector):
        return self.wait_for("(selector) => document.querySelector(selector)", selector)

    def text(self, selector):
        """Waits until there is some."""
        return self.wait_for("(one) => document.querySelector(one)?.textContent", selector)

    def press(self, name, role=None):
        self.wait_for(_NAMED, name).click()
        self.settle()

    def keys(self, text):
        ActionChains(self.driver).send_keys(text).perform()
        self.settle()

    def control(self, key):
        ActionChains(self.driver).key_down(Keys.CONTROL).send_keys(key).key_up(
            Keys.CONTROL
        ).perform()

    def drag(self, source, target):
        chain = ActionChains(self.driver, duration=0)
        mouse = chain.w3c_actions.pointer_action
        mouse.move_to_location(*map(round, self.pixel(source))).pointer_down()
        mouse.move_to_location(*map(round, self.pixel(target))).pointer_up()
        chain.perform()
        self.settle()

    def click(self, at):
        self.drag(at, at)

    def paste(self):
        """What the system's clipboard holds."""
        box = self.run("""() => {
            const box = document.body.appendChild(document.createElement("textarea"));
            box.style.position = "fixed";
            box.focus();
            return box;
        }""")
        self.control("v")
        return self.wait_for("(box) => box.value && (box.remove(), box.value)", box)

    def photograph(self, selector="body"):
        whole = Image.open(io.BytesIO(self.driver.get_screenshot_as_png())).convert("RGB")
        box = self.run("(one) => one.getBoundingClientRect().toJSON()", self.find(selector))
        return whole.crop([box[side] for side in ("left", "top", "right", "bottom")])
