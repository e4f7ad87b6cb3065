import xlsxwriter


def test_choosing_a_sheet_and_joining_columns_in_the_preview(showing, tmp_path):
    with xlsxwriter.Workbook(tmp_path / "b.xlsx") as book:
        book.add_worksheet("Notes").write_column(0, 0, ["text", "a", "b", "c"])
        sheet = book.add_worksheet("Orders")
        sheet.write_row(0, 0, ["Order", "Short text", "Remark"])
        sheet.write_row(1, 0, ["007", "seal is badly worn", "<b>again</b>"])
    ui = showing("pump leak")
    ui.window.workspace.import_files([tmp_path / "b.xlsx"])
    dialog = ui.dialog()

    def pick(box, title):
        ui.until(dialog.confirm.isEnabled)
        box.setCurrentText(title)
        box.activated.emit(box.currentIndex())
        ui.until(dialog.confirm.isEnabled)

    pick(dialog.sheet, "Orders")
    assert not dialog.encoding.isVisible()
    pick(dialog.id_column, "Order")
    dialog.more_text.menu().actions()[-1].trigger()
    ui.until(dialog.confirm.isEnabled)
    ui.click(dialog.confirm)
    ui.settle()
    added = ui.desk.project.passages[2]
    assert (added.document, added.text) == ("007", "seal is badly worn\n<b>again</b>")


def test_a_long_message_is_shown_whole_on_request(showing):
    ui = showing("pump leak")
    ui.desk.say("\n".join(f"file {n} was left out" for n in range(50)))
    ui.click(ui.window.toast.more)
    assert ui.dialog().layout().itemAt(0).widget().toPlainText().endswith("file 49 was left out")


def test_changed_text_is_asked_about_and_a_standard_can_be_revised(showing, write):
    ui = showing({"id": "1", "text": "pump leak"})

    def imported(*paths, revising=False):
        ui.window.workspace.import_files(list(paths))
        dialog = ui.dialog()
        ui.until(dialog.confirm.isEnabled)
        assert dialog.revises.isVisible() == revising
        dialog.revises.setCurrentIndex(int(revising))
        title = dialog.confirm.text()
        ui.click(dialog.confirm)
        ui.settle()
        return title

    files = write("b.csv", "id,text\n1,pump seized\n"), write("old.txt", "Clean the joint.")
    assert imported(*files, write("c.doc", b"{\\rtf1")) == "Import 2 of 3"
    assert ui.dialog().windowTitle() == "Some documents have changed"
    ui.press("Return")
    ui.settle()
    imported(write("new.txt", "Dry the joint."), revising=True)
    assert [p.text for p in ui.desk.project.passages] == ["pump seized", "Dry the joint."]
