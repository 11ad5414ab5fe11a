"""Packs each pure package of this interpreter as a wheel, so that pip and uv can install it with no index.

Usage: python wheels.py DIR
"""

import importlib.metadata
import pathlib
import re
import sys
import zipfile

WHEEL = "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n"


def code_of(package):
    """Lists the paths of a package's code, from the folder that it is installed in."""
    site = package.locate_file("")
    if package.read_text("RECORD"):
        files = [file for file in package.files if file.parts[0] != ".." and not file.parts[0].endswith("-info")]
    else:  # setuptools is installed as an egg, which names only its folders
        folders = package.read_text("top_level.txt").split()
        files = [file.relative_to(site) for folder in folders for file in (site / folder).rglob("*")]
    return [file for file in files if file.suffix != ".pyc" and (site / file).is_file()]


def pack(package, folder):
    name = re.sub(r"[-_.]+", "_", package.name).lower() + "-" + package.version
    contents = {str(file): package.locate_file(file).read_bytes() for file in code_of(package)}
    contents[f"{name}.dist-info/METADATA"] = package.read_text("METADATA") or package.read_text("PKG-INFO")
    contents[f"{name}.dist-info/entry_points.txt"] = package.read_text("entry_points.txt") or ""
    contents[f"{name}.dist-info/WHEEL"] = WHEEL
    record = f"{name}.dist-info/RECORD"
    contents[record] = "".join(f"{path},,\n" for path in [*contents, record])
    with zipfile.ZipFile(folder / f"{name}-py3-none-any.whl", "w", zipfile.ZIP_DEFLATED) as wheel:
        for path, content in contents.items():
            wheel.writestr(path, content)


folder = pathlib.Path(sys.argv[1])
folder.mkdir(parents=True, exist_ok=True)
for package in importlib.metadata.distributions():
    if "none-any" in (package.read_text("WHEEL") or WHEEL):
        pack(package, folder)
