from playwright.sync_api import expect


def test_the_api_docs_load_offline_and_run_an_example(page):
    page.goto("/docs")
    page.locator('[data-path="/dataset"]').click()
    page.get_by_role("button", name="Execute").click()
    expect(page.locator(".live-responses-table")).to_contain_text('"rows": 3')
