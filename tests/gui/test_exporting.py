def test_a_folder_and_a_file_for_other_tools(showing, tmp_path):
    line = {"id": "wo", "text": "油泵漏油", "spans": [{"start": 0, "end": 2, "label": "Item"}]}
    ui = showing(line | {"annotator": "ann", "categories": ["urgent"]})

    def opened(**choices):
        ui.window.workspace.commands["export"].trigger()
        dialog = ui.dialog()
        for name, value in choices.items():
            box = getattr(dialog, name)
            box.setCurrentIndex(box.findData(value))
        return dialog

    ui.click(opened(format="brat").confirm)
    ui.choose(tmp_path)
    assert (tmp_path / "plant-brat/wo.ann").read_text("utf-8") == "T1\tItem 0 2\t油泵\n"
    assert "categories and negations left out: 1." in ui.said

    dialog = opened(format="bio", layer="all")
    assert not dialog.confirm.isEnabled()
    dialog.format.setCurrentIndex(dialog.format.findData("doccano"))
    ui.click(dialog.confirm)
    ui.choose(tmp_path / "team")
    assert (tmp_path / "team.zip").read_bytes()[:2] == b"PK"
