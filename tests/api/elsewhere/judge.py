"""Checks an XLIFF file against a schema, and has translate-toolkit put it into capitals."""

import copy
import sys

import xmlschema
from translate.storage import xliff, xliff2

schema, path = sys.argv[1:]
xmlschema.XMLSchema(schema, allow="local").validate(path)
store = (xliff2.Xliff2File if "2.0" in schema else xliff.xlifffile).parsefile(path)
for unit in store.units:
    if unit.target:
        continue
    source = unit.xmlelement.find(".//{*}source")
    target = copy.deepcopy(source)
    target.tag = source.tag.replace("source", "target")
    for part in target.iter():
        part.text, part.tail = part.text and part.text.upper(), part.tail and part.tail.upper()
    source.addnext(target)
    assert unit.target == unit.source.upper(), unit.target
store.save()
