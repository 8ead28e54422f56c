from xml.etree.ElementTree import fromstring

import pytest

from descent_lab.lessons.errors import LessonError
from descent_lab.lessons.prose import typeset_prose

FACTS = {"x": -0.123456, "point": [3, -1.5], "tiny": 2e-9, "word": "<b>"}


def test_paragraphs_bold_and_numbers():
    first, second = typeset_prose("A\n **b** {{x}}\n\n{{point}} {{x | 2}} {{-x | %}} \\$", FACTS)
    assert first == [{"text": "A "}, {"strong": "b"}, {"text": " "}, {"text": "−0.1235"}]
    assert "".join(span["text"] for span in second) == "(3, −1.5) −0.12 12.3% $"


def test_numbers_in_maths():
    [[fraction, tiny]] = typeset_prose(r"$\frac{{{point[0]}}}{2}${{tiny}}", FACTS)
    assert fraction["latex"] == r"\frac{3}{2}"
    assert "".join(fromstring(tiny["mathml"]).itertext()) == "2×10−9"


@pytest.mark.parametrize(
    "latex",
    [
        r"\text{<img src=x onerror=alert(1)>}",
        r"\text{&#x3C;img&#x3E; &lt;img&gt;}",
        r"\href{javascript:alert(1)}{x}",
        r"\style{position:fixed}{x} \class{primary}{y}",
        r"\operatorname{<img>}",
        r'\hspace{1em" onclick="x}',
    ],
)
def test_maths_carries_no_markup(latex):
    [[span]] = typeset_prose(f"${latex}$", FACTS)
    for element in fromstring(span["mathml"]).iter():
        assert element.tag.startswith("m")
        assert not {"href", "style", "class", "onclick"} & set(element.keys())


@pytest.mark.parametrize("text", ["costs $5", "{{x", r"$\frac{1}{$", "{{word}}", "{{x | many}}"])
def test_mistakes(text):
    with pytest.raises(LessonError):
        typeset_prose(text, FACTS)


def test_maths_and_numbers_inside_bold():
    [spans] = typeset_prose(r"**a $\eta$ of {{x ** 2 | 2}}**, **$5**", FACTS)
    assert [span.get("latex") for span in spans if "mathml" in span] == [r"\eta"]
    assert "".join(span.get("strong", "") for span in spans) == "a  of 0.015$5"
