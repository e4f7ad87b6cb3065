import pytest

from tlpdesk import UserError

PAGE = """<?xml version="1.0" encoding="gb2312"?><!DOCTYPE html>
<html><head><meta charset="gb2312"><title>x</title><style>p {}</style></head><body>
<nav><a>首页</a></nav><h2>7.3 <b>焊前</b>预热</h2>
<p>焊件应均匀
   加热。Hold for
   10<sup>3</sup>&nbsp;s &amp; cool.<script>x()</script><span style="display: none">隐藏</span>
<ol type=a start=2><li>清理<li><p>测温</ol>
<table><caption>表 1</caption><tr><td rowspan=2>碳素钢<td>100 ℃<tr><td>150<br>℃</table>
<pre>pump leak
seal worn</pre>"""


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "gb18030", "utf-16"])
def test_a_page_reads_as_a_browser_shows_it(project, write, encoding):
    change = project.import_files(write("a.htm", PAGE.encode(encoding)))
    assert [p.text for p in project.passages] == [
        *("7.3 焊前预热", "焊件应均匀加热。", "Hold for 10³ s & cool.", "b. 清理", "c. 测温"),
        *("表 1", "碳素钢 | 100 ℃", "碳素钢 | 150 ℃", "pump leak", "seal worn"),
    ]
    assert {p.heading for p in project.passages} == {"7.3 焊前预热"}
    assert "menus left out: 1" in str(change)


def test_nesting_up_to_the_limit_is_read_and_past_it_refused(project, write):
    project.import_files(write("a.html", "<table><tr><td>" * 60 + "<b>" * 60 + "deep"))
    project.import_files(write("b.html", "<div>" * 250 + "deeper"))
    assert [p.text for p in project.passages] == ["deep", "deeper"]
    with pytest.raises(UserError, match="nested more than 256"):
        project.import_files(write("c.html", "<div>" * 300 + "too deep"))
