"""Subgroups, an external site and the comparison of sequences, from the Study panel."""

import json

from Testing.slicer.support import columns, picture_cohort, read_rows, write_rows
from Testing.slicer.test_study import open_cohort, quick_protocol


def test_the_panel_holds_a_site_out_and_shows_subgroups_sequences_and_the_external_comparison(user, scans, tmp_path):
    rows = read_rows(picture_cohort(scans, tmp_path / "one.csv", slice(0, 10)))
    rows = [{"image_t1": row["image"], "image_t2": row.pop("image")} | row for row in rows]
    protocol = quick_protocol() | {"entropy": None, "regions": {"outer_rings": [], "inner_rings": []}}
    (tmp_path / "quick.json").write_text(json.dumps(protocol))
    open_cohort(user, write_rows(tmp_path / "cohort.csv", rows))
    user.choose("StudyLabel", "diagnosis")
    user.unfold("StudyAdvanced")
    user.toggle("StudySubgroups", "age")
    user.type("StudyExternalSite", "B")
    user.type("StudyJobs", "1")
    user.choose("StudyProtocol", "From a file…")
    user.click("StudyProtocolFileFile", path=tmp_path / "quick.json")
    user.run("StudyRun")
    assert not user.read("StudyError")

    def shown(title, column):
        user.choose("StudyTable", title)
        return columns(user.window.shown_table())[column]

    assert [name[0] for name in shown("Subgroups", "Subgroup")] == ["≤", ">"]
    assert shown("Each sequence", "Sequence") == ["All", "t1", "t2"]
    assert {"Size alone", "Sequence t1"} <= set(shown("Models compared (external)", "Model"))
