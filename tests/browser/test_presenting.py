from playwright.sync_api import expect

from tests.browser.driving import Lab


def test_keys_present_switch_the_theme_and_list_themselves(page):
    lab = Lab(page)
    root, rate = page.locator("html"), page.get_by_role("textbox", name="Learning rate η")
    unused = page.get_by_role("switch", name="Downhill arrows")
    page.get_by_label("Function", exact=True).press("t")
    assert root.get_attribute("data-theme") is None
    size = rate.bounding_box()["height"]
    lab.press("Present")
    expect(unused).to_be_hidden()
    assert rate.bounding_box()["height"] > 1.15 * size
    page.keyboard.press("?")
    expect(page.get_by_role("dialog")).to_contain_text("Page Down")
    page.keyboard.press("Escape")
    expect(page.get_by_role("dialog")).to_have_count(0)
    expect(unused).to_be_hidden()
    page.keyboard.press("Escape")
    expect(unused).to_be_visible()
    page.keyboard.press("2")
    assert lab.scene["panel"] == "convexity"
    page.keyboard.press("t")
    page.reload()
    expect(root).to_have_attribute("data-theme", "dark")


def test_the_embed_code_shows_the_scene_in_another_page(page, open_page):
    lab = Lab(page)
    lab.open("x^2", [[1]], learning_rate=0.125, steps=3)
    lab.press("Share")
    lab.press("Embed in a page")
    code = page.get_by_label("Embed code").input_value()
    host = open_page()
    course = f'<link rel="icon" href="data:,">{code}'
    host.route("**/course", lambda route: route.fulfill(body=course, content_type="text/html"))
    host.goto("/course")
    frame = host.frame_locator("iframe")
    expect(frame.locator("#step-counter")).to_contain_text("of 3", timeout=30_000)
    expect(frame.locator("#formula")).to_be_hidden()
    entries = host.evaluate("history.length")
    frame.get_by_label("Steps", exact=True).fill("4")
    expect(frame.locator("#step-counter")).to_contain_text("of 4")
    assert host.evaluate("history.length") == entries


def test_the_code_holds_the_scene_at_an_address_for_the_room(page, server_url, monkeypatch):
    monkeypatch.setenv("DESCENT_LAB_HOST", "127.0.0.1")
    monkeypatch.setenv("DESCENT_LAB_PORT", server_url.rpartition(":")[2])
    lab = Lab(page)
    page.keyboard.press("q")
    expect(page.get_by_role("dialog")).to_contain_text("--host 0.0.0.0")
    lab.press("Close")

    monkeypatch.setenv("DESCENT_LAB_HOST", "192.0.2.7")
    with page.expect_request("**/qr-code") as asked:
        page.keyboard.press("q")
    link = lab.run("async () => (await load('share/address.js')).linkTo()")
    assert asked.value.post_data_json == {"text": link.replace("127.0.0.1", "192.0.2.7")}
    expect(page.get_by_alt_text("QR code of this scene")).to_be_visible()
    lab.press("Close")

    lab.open("x^2", [[1 / count] for count in range(1, 200)], steps=1)
    page.keyboard.press("q")
    expect(page.get_by_role("dialog")).to_contain_text("too large for a code")
    expect(page.get_by_alt_text("QR code of the first page")).to_be_visible()


def test_the_share_menu_and_its_dialogs_close_on_escape_and_on_a_click_outside(page):
    lab = Lab(page)
    menu, share = page.locator("#share-menu"), page.get_by_role("button", name="Share", exact=True)
    lab.press("Share")
    expect(menu.get_by_role("button").first).to_be_focused()
    page.keyboard.press("Escape")
    expect(menu).to_be_hidden()
    expect(share).to_be_focused()
    lab.press("Share")
    expect(share).to_have_attribute("aria-expanded", "true")
    page.locator("h1").click()
    expect(menu).to_be_hidden()

    lab.press("Share")
    lab.press("Embed in a page")
    page.get_by_role("dialog").click(position={"x": 8, "y": 8})
    expect(page.get_by_role("dialog")).to_be_visible()
    page.mouse.click(5, 5)
    expect(page.get_by_role("dialog")).to_have_count(0)
