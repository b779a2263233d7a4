"""The manual's examples run and give what it quotes, its reference is current, and its links hold."""

import argparse
import re
import runpy
import shlex
import shutil

import openpyxl
import pytest

from sheetminer.cli import main
from sheetminer.cli.arguments import add_options, given
from sheetminer.data.samples import sample
from sheetminer.registry import ANALYSES, SAMPLES
from tests.support.manual import (
    FENCED,
    JOBS,
    PAGES,
    PICTURE,
    QUOTE,
    ROOT,
    commands,
    follow,
    text_of,
    write_inputs,
)

GENERATOR = runpy.run_path(str(ROOT / "docs/generate.py"))
START, REFERENCE = ROOT / "docs/start.md", ROOT / "docs/analyses.md"
INDENTED = re.compile(r"^ {4}(sheetminer .+)$", re.MULTILINE)
NUMBER = re.compile(r"\d+(?:[.,]\d+)*%?")


def each(pages):
    return pytest.mark.parametrize("page", pages, ids=lambda page: f"{page.parent.name}/{page.stem}")


def prose(page):
    """What is left without the code, the quotes, the links' targets and the steps' numbers."""
    text = QUOTE.sub("", FENCED.sub("", text_of(page)))
    return " ".join(re.sub(r"(?m)\]\([^)]*\)|^\d\. ", " ", text).split())


@pytest.fixture(scope="module")
def inputs(tmp_path_factory):
    write_inputs(folder := tmp_path_factory.mktemp("inputs"))
    return folder


@pytest.mark.thorough
@each([page for page in PAGES if commands(text_of(page)) and page != START])
def test_an_example_runs_and_gives_what_its_page_says(page, inputs, tmp_path):
    folder, text = shutil.copytree(inputs, tmp_path / "work"), text_of(page)
    printed = follow(text, folder)
    whole = r"(?<![\d.,-]){}(?![.,]?\d)"
    assert [one for one in QUOTE.findall(text) if not re.search(whole.format(re.escape(one)), printed)] == []
    if page in JOBS:
        books = [openpyxl.load_workbook(folder / words[-1], read_only=True) for words in commands(text)]
        named = re.findall(r"\b[Tt]he ((?:[A-Z]\w+ )+)sheet", prose(page))
        assert {name.strip() for name in named} <= {name for book in books for name in book.sheetnames}
        for book in books:
            book.close()


@pytest.mark.thorough
def test_the_demo_writes_the_files_on_which_every_reference_command_runs(tmp_path):
    follow(text_of(START), tmp_path)
    lines = INDENTED.findall(text_of(REFERENCE))
    assert len(lines) == len(ANALYSES)
    follow("\n".join(["```sh", *lines, "```"]), tmp_path / "sheetminer-demo")


def test_every_command_means_the_same_in_every_shell():
    """cmd keeps single quotes, PowerShell 5.1 drops inner double ones, and each acts on some bare signs."""
    lines = [line for page in PAGES for line in text_of(page).splitlines()]
    examples = [line.strip() for line in lines if re.match(r"( {4})?sheetminer ", line)]
    examples += [
        span for line in lines for span in re.findall(r"`((?:sheetminer|uvx?|pip|--\w+) [^`]+)`", line)
    ]
    word = r"""(?:[\w./=%-]+|"[^"$`!\\]+")"""
    assert len(examples) > len(ANALYSES)
    assert [line for line in examples if not re.fullmatch(f"{word}(?: {word})*", line)] == []


def test_no_example_stands_where_it_would_not_be_run():
    assert [page.name for page in PAGES if INDENTED.search(text_of(page))] == [REFERENCE.name]


def test_a_command_in_a_sentence_exists_with_its_options(capsys):
    spans = [span for page in PAGES for span in re.findall(r"`([^`]+)`", prose(page))]
    spans = {found[1] for span in spans if (found := re.search(r"\bsheetminer (\w.*)", span))}
    # tests/test_extending.py adds the analysis that architecture.md builds, and runs its command.
    for name, *words in map(str.split, spans - {"tally"}):
        with pytest.raises(SystemExit, match="0"):
            main([name, "--help"])
        usage = capsys.readouterr().out
        action = words[:1] if name == "addin" else []
        assert [word for word in words if (word[0] == "-" or word in action) and word not in usage] == []


@each(JOBS)
def test_a_job_names_the_button_and_the_fields_of_each_command(page):
    bold = set(re.findall(r"\*\*(.+?)\*\*", prose(page)))
    for _, name, file, *words in commands(text_of(page)):
        if name == "rerun":
            continue
        declared = ANALYSES[name.replace("-", "_")].declaration
        assert bold & {f"{group.value} > {declared.title}" for group in declared.groups}
        labels = {"--" + option.name.replace("_", "-"): option.kind.label for option in declared.options}
        assert {labels[word] for word in words if word.startswith("--")} <= bold
        if (table := file.removesuffix(".xlsx")) in SAMPLES:
            assert table.replace("_", " ").capitalize() in bold


@each(JOBS)
def test_a_job_gives_no_figure_but_what_it_types_or_quotes(page):
    typed = " ".join(word for words in commands(text_of(page)) for word in words)
    assert set(NUMBER.findall(prose(page))) <= set(NUMBER.findall(typed))
    assert QUOTE.search(text_of(page))


@each(JOBS)
def test_a_job_has_one_picture_from_its_own_example(page):
    ((_, report, _),) = PICTURE.findall(text_of(page))
    assert report in [words[-1] for words in commands(text_of(page))]


@pytest.mark.parametrize("name", GENERATOR["PAGES"])
def test_a_reference_page_is_current(name):
    assert text_of(f"docs/{name}") == GENERATOR["PAGES"][name](), "Run python docs/generate.py"


def test_each_reference_command_means_its_declared_example():
    for analysis in ANALYSES.values():
        declared = analysis.declaration
        parser = argparse.ArgumentParser()
        add_options(parser, "analysis", declared.options)
        parsed = parser.parse_args(shlex.split(GENERATOR["example_command"](declared))[3:])
        typed, wanted = given(parsed, declared.options), declared.example.options
        assert typed.keys() == wanted.keys()
        columns = list(sample(declared.example.sample))
        for option in declared.options:
            if option.name in wanted and option.kind.recorded:
                assert option.parse(typed[option.name], columns) == option.parse(wanted[option.name], columns)


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.+)$", FENCED.sub("", text_of(page)))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links(page):
    for link in re.findall(r"\]\((?!https?:)([^)\s]+)", FENCED.sub("", text_of(page))):
        path, _, anchor = link.partition("#")
        yield (page.parent / path).resolve() if path else page, anchor


def test_every_link_leads_somewhere():
    broken = [
        f"{page.name}: {target.name}#{anchor}"
        for page in PAGES
        for target, anchor in links(page)
        if not target.exists() or (anchor and anchor not in anchors(target))
    ]
    assert broken == []


def test_the_readme_lists_every_page():
    listed = {target for target, _ in links(ROOT / "README.md")}
    assert [page.name for page in ROOT.glob("docs/**/*.md") if page.resolve() not in listed] == []


def test_every_picture_is_shown():
    shown = {target for page in PAGES for target, _ in links(page)}
    assert [file.name for file in ROOT.glob("docs/images/*.png") if file.resolve() not in shown] == []


def test_every_analysis_serves_some_job():
    linked = [anchor for page in JOBS for target, anchor in links(page) if target.name == REFERENCE.name]
    run = [words[1] for page in JOBS for words in commands(text_of(page))]
    assert set(ANALYSES) <= {name.replace("-", "_") for name in [*linked, *run]}
