import pytest
from hypothesis import given
from hypothesis import strategies as st
from markupsafe import Markup

from mandorvol.library.documents import Document
from mandorvol.library.index import SNIPPET_REACH, Index

TEXTS = [
    ("Tea", "Green tea is brewed with cooler water than black coffee."),
    ("Coffee", "Brewing at the café: use <b>black</b> beans & hot water, or tea."),
    ("如何计算平均值", "选择单元格，然后计算平均值。"),
    ("पानी", "गरम पानी में चाय"),
]
INDEX = Index([Document(title, "", Markup(), text) for title, text in TEXTS])


@pytest.mark.parametrize(
    ("query", "found"),
    [
        ("coffee", [1, 0]),
        ("how do I make TEA?", [0, 1]),
        ("brews beans", [1, 0]),
        ("cafe", [1]),
        ("green/zebra", [0]),
        ("“black coffee”", [0]),
        ('"hot water" zebra', [1]),
        ('"black coffee" "hot water"', []),
        ("the", [1]),
        ("平均值怎么算", [2]),
        ("चाय", [3]),
        ("title:green NOT cooler*", [0]),
        ('* " -', []),
    ],
)
def test_search(query, found):
    assert INDEX.search(query) == found


def test_a_snippet_is_text_with_the_matches_in_bold():
    assert "&lt;b&gt;black&lt;/b&gt; <b>beans</b> &amp; hot" in INDEX.snippet("bean", 1)
    assert "计算<b>平均</b>值" in INDEX.snippet("平均", 2)
    assert INDEX.snippet("coffee", 1) is None


@given(
    st.text() | st.lists(st.sampled_from([*"\"'*^():-+.{}\0 平", "NEAR", "OR", "tea"])).map("".join)
)
def test_no_query_is_a_syntax_error(query):
    for number in INDEX.search(query):
        assert "<script" not in (INDEX.snippet(query, number) or "")


def test_every_word_of_a_very_long_document_is_found():
    text = f"{'x ' * (SNIPPET_REACH // 2 - 2)}straddling {'x ' * 100}last"
    index = Index([Document("Long", "", Markup(), text)])
    assert index.search("straddling") == index.search("last") == [0]
