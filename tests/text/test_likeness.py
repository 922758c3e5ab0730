import pytest
from hypothesis import given
from hypothesis import strategies as st

from brain._text.lexical import scores
from brain._text.tokens import stemmed, words


@pytest.mark.parametrize(
    ("query", "text"),
    [
        ("retry failed uploads", "Retrying the upload that fails"),
        ("billing service", "class BillingService:"),
        ("billing service", "src/billing_service.py"),
        ("http server", "HTTPServer"),
        ("websocket", "WebSocket"),
        ("timed out", "Timeouts"),
        ("url", "URLs"),
        ("cafe resume Lodz strasse", "Café résumé Łódź Straße"),
        ("api", "ＡＰＩ"),
        ("数据库", "修复数据库连接超时"),
        ("redis 缓存", "清空Redis缓存"),
        ("ログイン 失敗", "ログインに失敗しました"),
        ("ошибка", "ОШИБКА сети"),
    ],
)
def test_a_text_holds_the_words_of_another_spelling(query, text):
    assert words(query)
    assert set(words(query)) <= set(words(text))


def test_stop_words_and_punctuation_are_not_words():
    assert words("Why isn't it? -- ___ ...") == []


def test_marks_that_make_a_different_word_are_kept():
    assert words("バス") != words("パス")
    assert words("किताब") == ["किताब"]


def test_a_rare_word_counts_more_than_a_common_one():
    texts = ["fix parser", "tune kerberos", "fix build", "fix docs", "update readme"]
    common, rare, *_, unrelated = scores("fix kerberos", texts)
    assert rare > common > unrelated == 0


@given(st.text(), st.text())
def test_scores_run_from_nothing_shared_to_the_same_words(query, text):
    itself, other = scores(query, [query, text])
    assert itself == (1 if words(query) else 0)
    assert 0 <= other <= 1


@given(
    st.lists(
        st.text()
        | st.from_regex(r"((the|timeouts|Running|readFile|a_b|x{70}|é|[a-z]{1,8})[ ,])*", fullmatch=True)
    )
)
def test_many_texts_are_stemmed_as_each_alone(texts):
    assert [each.split() for each in stemmed(texts, {})] == [" ".join(words(text)).split() for text in texts]
