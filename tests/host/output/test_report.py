import base64
import csv
import io
from html.parser import HTMLParser
from pathlib import Path

import pytest
from PIL import Image

from support.command import output, result
from support.datasets import FRUIT, write


class Page(HTMLParser):
    def __init__(self, *arguments):
        super().__init__()
        self.tags, self.text = [], ""
        output("fit", *arguments, "--report", "report.html")
        self.feed(Path("report.html").read_text())

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, text):
        self.text += text

    def all(self, wanted):
        return [attributes for tag, attributes in self.tags if tag == wanted]


def test_each_category_shows_its_prototype_average_and_representative():
    page = Page(write("data", "0011\n1100\n1110\n"), "--complement", "--picture-width", 2)
    files = [base64.b64decode(image["src"].split(",")[1]) for image in page.all("img")]
    pictures = [Image.open(io.BytesIO(file)) for file in files]
    prototype, average, representative, *second = (list(each.tobytes()) for each in pictures)
    assert (prototype, average, representative) == ([1, 1, 2, 0], [14, 14, 7, 0], [1, 1, 0, 0])
    assert second == [[0, 0, 1, 1], [0, 0, 14, 14], [0, 0, 1, 1]]
    assert (pictures[0].size, len(pictures[0].convert("RGB").getcolors())) == ((2, 2), 3)
    assert "lines 2, 3" in page.text


def test_the_page_fetches_nothing_and_charts_the_growth():
    page = Page("sample:digits")
    links = [
        value
        for _, attributes in page.tags
        for key, value in attributes.items()
        if key in ("src", "href")
    ]
    assert len(links) == 3 * 191
    assert all(link.startswith("data:") for link in links)
    heights = [float(point.split(",")[1]) for point in page.all("polyline")[0]["points"].split()]
    assert heights == sorted(heights, reverse=True)
    assert (heights[0], heights[len(heights) // 2], heights[-1]) == (140, 10, 10)
    assert "purity 0.622, adjusted Rand index 0.069" in page.text


def test_a_classifier_has_a_confusion_matrix():
    rows = ["1,1,0,cat"] * 8 + ["0,0,1,dog"] * 7 + ["1,1,0,dog"]
    page = Page(write("data", "\n".join(["a,b,c,kind", *rows])), "--classify", "--label", "kind")
    matrix = page.text.partition("predicted")[2].partition("Prototypes")[0]
    assert matrix.split() == ["catdog", "cat", "80", "dog", "17"]
    assert "93.8% right" in page.text


def test_the_json_and_the_summary_have_the_representative():
    data = write("data", "1110\n1111\n1111\n0000\n")
    assert result("fit", data)["representatives"] == [0, 1]
    assert "representative member of each:\n# # # #      # # # .\n" in output("fit", data)


def test_a_table_shows_what_members_share():
    page = Page(write("data", FRUIT), "--label", "kind")
    assert "ap1, ap2, ap3, ap4" in page.text
    assert "109.16 or more" in page.text


@pytest.mark.parametrize("job", [[], ["--classify"]])
def test_users_text_stays_text(job):
    markup = '<script>alert("x")</script>'
    with Path("<b>.csv").open("w", newline="") as file:
        rows = [[f"{markup}{i}", markup, f"{markup}{i % 2}", markup] for i in range(10)]
        csv.writer(file).writerows([["id", markup, "b", "class"], *rows])
    page = Page("<b>.csv", "--label", "class", *job)
    assert not page.all("script")
    assert page.text.count(markup) > 10
    assert "<b>.csv" in page.text
