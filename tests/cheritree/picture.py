"""usage: picture.py SVG JSON NAME COUNT. The picture shows each interval in its owner's row."""
import sys
from xml.etree import ElementTree

import report

SVG = "{http://www.w3.org/2000/svg}"

picture, intervals = ElementTree.parse(sys.argv[1]).getroot(), report.load(sys.argv[2])["intervals"]
rows = {row.find(f"{SVG}text/{SVG}title").text: row.findall(f"{SVG}rect[@data-interval]")
        for row in picture.findall(f"{SVG}g")}
assert sys.argv[3] in rows and len(rows) > int(sys.argv[4]) + 2, list(rows)
assert "Hardware lets it touch" in rows and "conservative" in "".join(picture.itertext())

colors = {}
for marks in rows.values():
    for mark in marks:
        permissions = intervals[int(mark.get("data-interval"))]["permissions"]
        assert colors.setdefault(permissions, mark.get("fill")) == mark.get("fill")
        assert 0 < float(mark.get("x")) < float(picture.get("width")) - float(mark.get("width"))
        assert float(mark.get("width")) >= 1 and int(mark.get("y")) < int(picture.get("height"))
assert len(set(colors.values())) == len(colors) >= 3, colors

for index, interval in enumerate(intervals):
    for row in interval["owner"], "Holds pointers to":
        assert any(int(mark.get("data-first")) <= index <= int(mark.get("data-last"))
                   and mark.get("fill") == colors[interval["permissions"]]
                   for mark in rows[row]), f"{interval} is not in the row {row}"
