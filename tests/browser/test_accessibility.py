import pytest
from axe_playwright_python.base import AXE_SCRIPT

from tests.browser.data_driving import DataLab
from tests.browser.touring import tour

_VIOLATIONS = """async () => {
    const rules = { "target-size": { enabled: true } };
    const { violations } = await axe.run({ resultTypes: ["violations"], rules });
    return violations.flatMap(({ id, nodes }) => nodes.map(({ target }) => `${id}: ${target}`));
}"""
DARK_PHONE = {"viewport": {"width": 390, "height": 844}, "has_touch": True, "color_scheme": "dark"}


@pytest.mark.parametrize("device", [{}, DARK_PHONE], ids=["light laptop", "dark phone"])
def test_no_screen_breaks_a_rule_of_axe_or_overflows_sideways(open_page, device):
    page = open_page(**device)
    lab = DataLab(page)
    page.evaluate(AXE_SCRIPT)
    faults = []
    for screen in tour(lab):
        faults += [f"{screen}: {violation}" for violation in page.evaluate(_VIOLATIONS)]
        if page.evaluate("document.documentElement.scrollWidth > innerWidth"):
            faults.append(f"{screen}: too wide")
    assert not faults, "\n".join(faults)
