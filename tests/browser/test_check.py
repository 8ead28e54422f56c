from playwright.sync_api import expect

from tests.browser.driving import Lab

IN_PLACE = "[[2.0, 1.0], [1.5, 0.25], [1.175, -0.0175], [0.94175, -0.101175]]"
RIGHT = "step 0: x = 2, y = 1\nstep 1: x = 1.5, y = 0.2\nstep 2: x = 1.18, y = -0.07"

_SEND = """([kind, text]) => {
    const data = new DataTransfer();
    if (kind === "paste") data.setData("text/plain", text);
    else data.items.add(new File([text], "run.csv"));
    const init = { clipboardData: data, dataTransfer: data, bubbles: true, cancelable: true };
    document.body.dispatchEvent(new (kind === "paste" ? ClipboardEvent : DragEvent)(kind, init));
}"""


def bowl(page, **fields):
    lab = Lab(page)
    lab.open("x^2 + x y + 3y^2", [[-2, 2]], **{"domain": [[-3, 3]] * 2} | fields)
    return lab


def send(lab, kind, text, said):
    lab.page.evaluate(_SEND, [kind, text])
    expect(lab.page.locator("#check-story")).to_contain_text(said)
    lab.settle()


def test_pasted_iterates_are_drawn_and_explained_until_they_are_removed(page):
    lab = bowl(page, learning_rate=0.1)
    send(lab, "paste", IN_PLACE, "x is updated in place")
    assert {"your run", "true path", "first wrong step: 1"} <= set(lab.texts)
    lab.reload()
    expect(page.locator("#check-story")).to_contain_text("x is updated in place")
    assert "first wrong step: 1" in lab.texts
    lab.unfold("Check my descent")
    expect(page.get_by_label("Your iterates")).to_have_value(IN_PLACE)
    lab.press("Remove Your run")
    assert lab.scene["iterates"] is None
    assert "your run" not in lab.texts
    expect(page.locator("#ball-story")).to_be_visible()


def test_the_verdict_follows_the_settings(page):
    lab = bowl(page, learning_rate=0.2)
    lab.unfold("Check my descent")
    lab.fill("Your iterates", RIGHT)
    lab.press("Check")
    expect(page.locator("#check-story")).to_contain_text("0.5 times the true one")
    lab.dispatch("changeSettings", {"learning_rate": 0.1})
    expect(page.locator("#check-story")).to_contain_text("Your 3 points agree")
    assert not [text for text in lab.texts if "wrong" in text]


def test_a_rate_that_the_page_chose_accuses_nobody(page):
    lab = bowl(page, domain=[[-1, 1]] * 2)
    send(lab, "paste", "[[2, 1], [1.85, 0.76], [1.7162, 0.5677]]", "Your points fit 0.03")
    assert not [text for text in lab.texts if "wrong" in text]
    assert lab.scene["domain"][0][1] > 2


def test_a_dropped_export_is_checked_and_a_dropped_table_is_data(page):
    lab = bowl(page, learning_rate=0.1)
    export = page.request.get(
        "/trajectory?function=x^2%2Bx*y%2B3y^2&start=2,1&learning_rate=0.1&steps=20&format=csv"
    )
    send(lab, "drop", export.text(), "Your 21 points agree")
    page.evaluate(_SEND, ["drop", "hours,mark\n1,40\n2,55\n3,52\n4,70\n"])
    expect(page.locator("#data-dialog")).to_be_visible()
    assert lab.scene["iterates"].startswith("step,x,y")


def test_text_that_cannot_be_read_is_kept_and_explained(page):
    lab = bowl(page, learning_rate=0.1)
    send(lab, "paste", "[[1, 2, 3], [4, 5, 6], [3, 1, 2]]", "one number for each variable (x, y)")
    assert lab.scene["iterates"] == "[[1, 2, 3], [4, 5, 6], [3, 1, 2]]"
