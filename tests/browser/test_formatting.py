import json

import pytest
from playwright.sync_api import expect

from tests.support.browsing import PHONE, assert_accessible, start
from tests.support.datasets import write_table

ARABIC = "- Python هي لغة برمجة شائعة.\n- تقع على نهر النيل.\n\n| ID | المدينة |\n|---|---|\n| 1 | القاهرة |"


@pytest.mark.parametrize("has_scripts", [True, False])
def test_a_question_and_its_options_are_typeset_and_can_be_seen_as_typed(site, visit, tmp_path, has_scripts):
    question = r"What is \(\frac{2*3}{4}\), for $5? Mind that $" + " + ".join("abcdefghijklmnopqrstuvw") + " = 1$."
    row = {"id": "q", "question": question, "A": r"$\sqrt{2}$", "B": "- 5 degrees", "answer": "A"}
    site.run("import", "d", write_table(tmp_path / "q.csv", [row]))
    link = site.study(name="pilot", dataset="d", practice=False, shuffle=False)
    site.serve()
    page = start(visit(link, java_script_enabled=has_scripts, **PHONE))
    expect(page.locator("#question mfrac")).to_be_visible()
    expect(page.locator(".option msqrt")).to_be_visible()
    expect(page.locator(".option").last).to_contain_text("- 5 degrees")
    if has_scripts:
        assert_accessible(page)
    page.get_by_label("Show as typed").check()
    expect(page.locator("math:visible")).to_have_count(0)
    expect(page.locator("#question")).to_have_text(question, use_inner_text=True)
    expect(page.get_by_text(row["A"])).to_be_visible()


def test_an_arabic_claim_with_its_sentence_and_evidence_on_a_phone(site, visit, tmp_path):
    row = {
        "id": "c",
        "claim": "Python هي لغة",
        "sentence": "Python تعد من اللغات الشائعة.",  # reworded, so that there is no mark to stand in for it
        "response": "هذه فقرة طويلة.\n\n" * 30 + ARABIC,
        "evidence": json.dumps(["if a:\n    b\n\n| x | y |\n|--|--|\n| 1 | 2 |\n\n" + "More. " * 200]),
    }
    site.run("import", "d", write_table(tmp_path / "c.csv", [row]))
    link = site.study(name="pilot", dataset="d", ask=["supported"], practice=False)
    site.serve()
    page = start(visit(link, **PHONE))
    expect(page.locator("mark")).to_have_count(0)
    for part in (".origin p", ".statement p", ".answers"):
        expect(page.locator(part)).to_be_in_viewport(ratio=1)
    response = page.get_by_role("region", name="Question and response")
    for part in (page.locator(".statement p"), response.locator("ul"), response.locator("table")):
        expect(part).to_have_css("direction", "rtl")
    first, second = (cell.bounding_box()["x"] for cell in response.locator("th").all())
    assert first > second
    evidence = page.get_by_role("region", name="Evidence")
    assert "if a:\n    b" in evidence.inner_text()
    expect(evidence.locator("td")).to_have_text(["1", "2"])
    assert_accessible(page)

    expect(page.locator(".judging .as-typed")).to_be_hidden()
    evidence.get_by_label("Show as typed").press("Enter")  # in a form, this would press the first answer
    evidence.get_by_label("Show as typed").press("Space")
    expect(evidence.locator("table")).to_be_hidden()
    expect(response.locator("table")).to_be_visible()
    assert site.sql("SELECT count(*) FROM benchmarks_answer") == [(0,)]
