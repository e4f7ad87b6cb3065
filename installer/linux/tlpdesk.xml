<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-tlpdesk">
    <comment>tlpdesk project</comment>
    <comment xml:lang="zh_CN">tlpdesk 项目</comment>
    <sub-class-of type="application/vnd.sqlite3"/>
    <icon name="tlpdesk"/>
    <glob pattern="*.tlp"/>
  </mime-type>
</mime-info>
