"""Mulan's XML file, which names the label columns of an ARFF file and may arrange them in a hierarchy."""

import re
from pathlib import Path
from xml.etree import ElementTree

from fsbench.errors import InputError, unknown
from fsbench.loading.files import read_bytes, uncompressed
from fsbench.loading.sheet import Sheet


def find_label_file(data: Path) -> Path | None:
    """birds.xml for birds.arff or birds-train.arff.gz. Without it, labels would be taken for features."""
    match = re.fullmatch(r"((.*?)([-_](train|test))?(-sparse)?)\.arff", uncompressed(data).name, re.IGNORECASE)
    beside = (data.with_name(f"{stem}.xml") for stem in (match.group(1, 2) if match else ()))
    return next((path for path in beside if path.is_file() and b"<label" in read_bytes(path)), None)


def read_label_file(path: Path, sheet: Sheet) -> dict[str, str | None]:
    """Each label, in the order of the data's columns, with its parent."""
    try:
        root = ElementTree.fromstring(read_bytes(path))
    except (ElementTree.ParseError, LookupError) as error:
        raise InputError(f"{path}: not valid XML ({error}). Name Mulan's label file.") from None
    parents = {
        child.get("name", ""): element.get("name") if element is not root else None
        for element in root.iter()
        for child in element.findall("{*}label")
    }
    if len(parents) < len(root.findall(".//{*}label")):
        raise InputError(f"{path}: it names a label twice. Keep each once.")
    if not parents:
        raise InputError(f'{path}: it has no <label name="..."> element. Name Mulan\'s label file.')
    for name in sorted(parents.keys() - set(sheet.names)):
        raise InputError(f"{path} names a label that {sheet.path} lacks: {unknown('column', name, sheet.names)}")
    return {name: parents[name] for name in sheet.names if name in parents}
