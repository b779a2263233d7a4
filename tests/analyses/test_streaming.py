import shutil

import pandas as pd
import pytest

import sheetminer as sm
from sheetminer.cli import main
from sheetminer.engine import streaming


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return sm.logistic(sm.sample("bank", 500), target="Personal Loan").save(
        tmp_path_factory.mktemp("model") / "m.xlsx"
    )


@pytest.mark.parametrize(("source", "out"), [("in.csv", "out.parquet"), ("in.parquet", "out.csv")])
@pytest.mark.thorough
def test_a_long_file_is_scored_in_pieces_as_it_would_be_whole(
    tmp_path, model, monkeypatch, capsys, source, out
):
    rows = sm.sample("bank", 450_000)
    rows.loc[[5, 449_000], "Education"] = "Other"
    rows.loc[446_000:, "ID"] = 446_001  # Repeats, so that the last piece alone would not see an identifier.
    rows.to_parquet(tmp_path / source) if source.endswith("parquet") else rows.to_csv(
        tmp_path / source, index=False
    )
    sizes, read_chunks = [], streaming.read_chunks
    monkeypatch.setattr(
        streaming,
        "read_chunks",
        lambda *given: (sizes.append(len(one)) or one for one in read_chunks(*given)),
    )
    assert main(["score", str(tmp_path / source), "--model", str(model), "-o", str(tmp_path / out)]) == 0
    assert len(sizes) > 1
    assert '"Education" (2 rows)' in capsys.readouterr().out
    found = pd.read_csv(tmp_path / out) if out.endswith("csv") else pd.read_parquet(tmp_path / out)
    assert found["ID"].equals(rows["ID"])
    pd.testing.assert_frame_equal(found, sm.score(rows, model=model, keep=False).tables["scores"], rtol=1e-12)


def test_a_failure_part_way_leaves_no_file(tmp_path, model):
    sm.sample("bank", 50).drop(columns="Age").to_csv(tmp_path / "in.csv", index=False)
    with pytest.raises(sm.SheetminerError, match="Age"):
        sm.stream(sm.score, tmp_path / "in.csv", tmp_path / "out.csv", model=model)
    assert [path.name for path in tmp_path.iterdir()] == ["in.csv"]


def test_sheets_that_were_not_scored_are_named(tmp_path, model):
    with pd.ExcelWriter(tmp_path / "in.xlsx") as book:
        for month in ("Jan", "Feb"):
            sm.sample("bank", 20).to_excel(book, sheet_name=month, index=False)
    said = sm.stream(sm.score, tmp_path / "in.xlsx", tmp_path / "out.csv", model=model)
    assert any('Only sheet "Jan" was read, though "Feb"' in sentence for sentence in said)


def test_an_input_in_the_home_folder_is_never_replaced(tmp_path, model, monkeypatch):
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(tmp_path))
    sm.sample("bank", 20).to_csv(tmp_path / "in.csv", index=False)
    shutil.copy(model, tmp_path / "m.xlsx")
    with pytest.raises(sm.SheetminerError, match="is an input"):
        sm.stream(sm.score, "~/in.csv", tmp_path / "in.csv", model=model, overwrite=True)
    assert len(sm.score("~/in.csv", model="~/m.xlsx").tables["scores"]) == 20
