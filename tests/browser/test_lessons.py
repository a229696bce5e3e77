import re

from playwright.sync_api import expect

LESSONS = [
    ("Over twice as many", "OH > 10⁻⁵"),
    ("Fuel merges with air", "K-means, k = 5"),
    ("T, CH₄", "with 2% noise"),
    ("Far more", "Plain Galerkin"),
    ("It stays", "dashed: all mechanisms on"),
    ("3 or 4", "chosen by the search"),
]


def test_every_lesson_sets_the_controls_and_computes_its_answer(visit):
    tab = visit("?page=learn")
    for number, (prediction, result) in enumerate(LESSONS, 1):
        tab.sees(f"Lesson {number} of 6")
        expect(tab.page.locator("math")).to_be_visible()
        tab.rests()
        before = tab.page.url
        tab.click(prediction)
        tab.sees(re.compile(r"^Right\. .*\d"))
        tab.sees(result)
        assert tab.page.url != before
        tab.click(re.compile("(Next|First) lesson"))
    tab.click("About as many")
    tab.sees("Not so")
