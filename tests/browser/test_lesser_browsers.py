"""A browser that is too old, and one without WebGL."""

import pytest
from playwright.sync_api import expect

from tests.browser.conftest import CHROMIUM, FLAGS
from tests.browser.driving import Lab


@pytest.mark.parametrize(
    "aging",
    ["delete window.CompressionStream", "CSS.supports = (test) => !test.includes(':has')"],
    ids=["Safari 16.3", "Firefox 115"],
)
def test_a_browser_that_is_too_old_is_told_so(page, problems, aging):
    page.add_init_script(aging)
    page.goto("/")
    expect(page.get_by_text("too old for Descent Lab, which needs Safari 16.4")).to_be_in_viewport()
    expect(page.get_by_role("button")).to_have_count(0)
    # The page's modules find nothing to build on.
    page.close()
    problems.clear()


def test_with_webgl_switched_off_a_link_to_a_surface_opens_as_a_map(browser, server_url):
    with browser.browser_type.launch(
        executable_path=CHROMIUM, args=[*FLAGS, "--disable-3d-apis"]
    ) as plain:
        page, errors = plain.new_page(), []
        page.on("pageerror", errors.append)
        lab = Lab(page, server_url)
        lab.open("x^2 + y^2", domain=[[-2, 2], [-2, 2]], surface=True)
        lab.reload()
        expect(page.locator("#surface-note")).to_contain_text("no WebGL")
        lab.click((1, -1))
        assert lab.runs[-1]["points"][0] == pytest.approx([1, -1], abs=0.05)
        lab.press("Share")
        with page.expect_download() as saved:
            lab.press("Picture (PNG)")
        assert saved.value.path().read_bytes().startswith(b"\x89PNG")
        assert errors == []
