import io
import json
import re
import shutil
import subprocess
from base64 import b64decode
from dataclasses import replace
from html import unescape
from html.parser import HTMLParser
from itertools import pairwise
from pathlib import Path

import pytest
from fontTools.ttLib import TTFont
from markdown_it import MarkdownIt

import verify
from theorems.catalogue import ENTRIES
from theorems.language import Variable
from verify.findings import SIMULATION_ONLY
from verify.report import blocks as b
from verify.report import html, markdown, terminal
from verify.report.data import findings_data
from verify.report.entries import result_section
from verify.report.evidence import reproducible
from verify.report.overview import TITLE, report_blocks
from verify.report.summary import summary_blocks

HOSTILE = '</title><script>alert(1)</script> <img src=x onerror="alert(1)"> [a](b) **c** | `d` \x1b[31m'


@pytest.fixture(scope="module")
def page(findings):
    return html.page(TITLE, report_blocks(findings))


class Tags(HTMLParser):
    """Every element with its attributes. Fails where one is not closed in order."""

    def __init__(self, text):
        super().__init__()
        self.found, self.open = [], []
        self.feed(text)
        assert not self.open

    def handle_starttag(self, tag, attrs):
        self.found.append((tag, dict(attrs)))
        if tag not in ("meta", "link", "wbr"):
            self.open.append(tag)

    def handle_endtag(self, tag):
        assert self.open.pop() == tag

    def values(self, name):
        return [attributes[name] for _, attributes in self.found if name in attributes]


def test_the_page_fetches_nothing_and_its_links_lead_somewhere(page):
    tags = Tags(page)
    targets = tags.values("id")

    assert len(targets) == len(set(targets))
    assert {"union-bound", "adaptive-count-radius"} < set(targets)
    assert set(tags.values("href")) <= {"data:,", *(f"#{each}" for each in targets)}
    assert not tags.values("src")
    assert re.findall(r"url\((\w+:)", page) == ["data:"]


def test_the_embedded_font_has_every_sign_of_every_formula(page):
    font = TTFont(io.BytesIO(b64decode(re.search(r"base64,([^)]+)", page)[1])))
    signs = unescape(re.sub("<[^>]*>", "", "".join(re.findall("<math.*?</math>", page))))

    assert set(signs + "𝛾𝑉√") <= set(map(chr, font.getBestCmap()))
    assert "MATH" in font
    assert "Open Font License" in font["name"].getDebugName(13)


def test_a_pitfall_follows_its_repair_and_shows_the_assumption_that_it_lacks(findings):
    (found,) = findings.pitfalls
    repaired = replace(found, pitfall=replace(found.pitfall, repaired_by="union-bound"))
    page = html.page(TITLE, report_blocks(replace(findings, pitfalls=(repaired,))))
    entries = [x["id"] for _, x in Tags(page).found if x.get("class") == "entry"]
    pitfall = page[page.index('id="adaptive-count-radius"') :]

    assert entries[entries.index("union-bound") + 1] == "adaptive-count-radius"
    assert "(fixed-n)" in pitfall[pitfall.index("The repair") : pitfall.index("Counterexample")]


def test_every_instance_has_python_that_prints_its_two_sides(findings, page, capsys):
    instances = [each.finding.counterexample for each in findings.pitfalls]
    for found in findings.results:
        instances += [x.tightest for x in found.parts] + [x.counterexample for x in found.near_misses]
        instances += [x.instance for x in found.assumptions]
    expected = [f"{x.left.value} {x.right.value} {x.holds}" for x in instances if x]

    for script in re.findall("<pre><code>(.*?)</code>", page, re.DOTALL):
        exec(unescape(script), {})

    assert len(expected) > 20
    assert sorted(capsys.readouterr().out.splitlines()) == sorted(expected)


def test_a_claim_that_only_borrows_an_id_gets_no_python(result):
    found = result["reward-perturbation"]
    (part,) = found.parts
    left, right = part.claim.conclusion.args
    other = replace(part, claim=replace(part.claim, conclusion=left <= 2 * right))

    def written(part):
        return markdown.page(
            "", [result_section(replace(found, parts=(part,), assumptions=(), near_misses=()))]
        )

    assert "verify.replay" in written(part)
    assert "verify.replay" not in written(other)


def in_every_form(findings, capsys):
    terminal.show(*summary_blocks(findings))
    summary = capsys.readouterr().out
    terminal.show(*map(result_section, findings.results))
    blocks = report_blocks(findings)
    data = json.dumps(findings_data(findings))
    return summary, capsys.readouterr().out, html.page(TITLE, blocks), markdown.page(TITLE, blocks), data


def test_simulation_only_is_said_wherever_the_verdict_is(findings, result, capsys):
    found = result["reward-perturbation"]
    simulated = replace(found, parts=(replace(found.parts[0], evidence=SIMULATION_ONLY),))

    plain = in_every_form(replace(findings, results=(found,)), capsys)
    marked = in_every_form(replace(findings, results=(simulated,)), capsys)

    assert all(
        x.count(SIMULATION_ONLY) > y.count(SIMULATION_ONLY) for x, y in zip(marked, plain, strict=True)
    )
    assert json.loads(marked[-1])["results"][0]["evidence"] == SIMULATION_ONLY


def test_a_finite_statement_names_the_limit_that_it_stands_for(findings, result, capsys):
    found = result["reward-perturbation"]
    (part,) = found.parts
    finite = replace(part, claim=replace(part.claim, implies="the error tends to 0"))

    summary, *forms = in_every_form(replace(findings, results=(replace(found, parts=(finite,)),)), capsys)

    assert "finite form" in summary
    assert all("the error tends to 0" in each for each in forms)


def test_markdown_tables_keep_every_audit_row_whole(findings):
    tokens = MarkdownIt("commonmark").enable("table").parse(markdown.page(TITLE, report_blocks(findings)))
    cells = [after.content for token, after in pairwise(tokens) if token.type == "td_open"]

    statuses = [each.status for found in findings.results for each in found.assumptions]
    rows = [cells[i - 1 : i + 3] for i, cell in enumerate(cells) if cell == "**needed**"]
    # One more is the legend's.
    assert len(rows) == statuses.count("needed") + 1
    assert all(re.search("[<>≠]", row[3]) for row in rows[1:])


def hostile_blocks():
    term = Variable("x", latex=rf"\text{{{HOSTILE}}}\href{{javascript:alert(1)}}{{x}}") <= 1
    line = (HOSTILE, b.Prose(HOSTILE), b.Code(HOSTILE), b.Badge(HOSTILE), b.Link(HOSTILE, "top"), term)
    inside = [b.Paragraph(line), b.Formula(term), b.Table([line], [[line]]), b.Facts([(HOSTILE, line)])]
    return [b.Section(HOSTILE, [*inside, b.Fold(HOSTILE, [b.Listing(HOSTILE)])], "top", "topic")]


def test_a_users_text_stays_text_in_html():
    tags = Tags(html.page(HOSTILE, hostile_blocks()))

    assert [tag for tag, _ in tags.found if tag in ("script", "img")] == ["script"]
    assert set(tags.values("href")) == {"data:,", "#top"}


def test_a_users_text_stays_text_in_markdown():
    rendered = MarkdownIt("commonmark").enable("table").render(markdown.page(HOSTILE, hostile_blocks()))

    assert not re.search("<script|<img", rendered)
    assert set(Tags(rendered).values("href")) == {"#top"}


def test_a_users_text_stays_text_in_a_terminal(capsys):
    terminal.show(b.Paragraph("E[x] [bold] :smile: \x1b[31m"))

    assert capsys.readouterr().out == "E[x] [bold] :smile: �[31m\n"


def test_the_manual_names_every_key_of_the_json(findings):
    def keys(data):
        for item in data if isinstance(data, list) else [data] if isinstance(data, dict) else []:
            for key, value in item.items() if isinstance(item, dict) else []:
                yield key
                if key not in ("kinds", "largest", "at", "counterexample", "tightest", "undefined_at"):
                    yield from keys(value)

    manual = (Path(__file__).parents[2] / "docs" / "json.md").read_text("utf-8")

    assert not {key for key in keys(findings_data(findings)) if f"`{key}`" not in manual}


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")
def test_in_a_browser_the_font_loads_and_a_phone_needs_no_sideways_scrolling(page, tmp_path):
    probe = """<script>onload = async () => {
      const inner = frames[0].document;
      inner.querySelector("button").click();
      const [font] = await inner.fonts.load('1em "Report Math"');
      const closed = inner.querySelectorAll("details:not([open])").length;
      const spare = inner.documentElement.scrollWidth - inner.documentElement.clientWidth;
      document.body.textContent = `${font.status}, ${closed} closed, ${spare} too wide`;
    }</script>"""
    quoted = page.replace("&", "&amp;").replace('"', "&quot;")
    file = tmp_path / "phone.html"
    file.write_text(f'<meta charset="utf-8"><iframe width="360" srcdoc="{quoted}"></iframe>{probe}', "utf-8")
    flags = "--headless --no-sandbox --disable-gpu --disable-background-networking --virtual-time-budget=5000"

    shown = subprocess.run(
        ["chromium", *flags.split(), f"--user-data-dir={tmp_path}", "--dump-dom", file.as_uri()],
        capture_output=True,
        timeout=300,
    )

    assert b"<body>loaded, 0 closed, 0 too wide</body>" in shown.stdout[-200:]


def test_a_near_miss_that_differs_only_in_a_structural_assumption_is_replayed_by_its_own_name():
    (near_miss,) = ENTRIES["epsilon-greedy-linear"].near_misses
    found = verify.judge(near_miss, effort="quick", thorough=False)

    written = markdown.page("", [reproducible("epsilon-greedy-linear", near_miss, found.counterexample)])

    assert f'replay("epsilon-greedy-linear/{near_miss.name}"' in written
