#!/usr/bin/env python3
"""Jars as tools really make them, and class paths as people write them: cold and warm, beside HotSpot."""

import io
import struct
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

import jdk

Files = dict[str, bytes]
NAMES = ["First", "Second", "Größe", "Third"]
SECOND = "shelf/Second.class"


class Shelf:
    """The program's classes, and a folder to pack them in."""

    def __init__(self, home: Path, folder: Path) -> None:
        self.home, self.folder = home, folder
        # Large enough for the cache to keep their shapes.
        members = "".join(f"int field{number};" for number in range(60))
        method = 'public String toString() { return getClass().getName() + " old"; }'
        for name in NAMES:
            (folder / f"{name}.java").write_text(
                f"package shelf; public class {name} {{ {members} {method} }}"
            )
        jdk.compile_java([jdk.ROOT / "tests/jars/Main.java", *folder.glob("*.java")], folder / "classes")
        files = {f"shelf/{each.name}": each.read_bytes() for each in folder.glob("classes/shelf/*")}
        self.main = {name: file for name, file in files.items() if "Main" in name}
        self.parts = {name: file for name, file in files.items() if name not in self.main}
        self.all = self.main | self.parts
        self.new_second = files[SECOND].replace(b" old", b" new")

    def write(self, name: str, contents: bytes) -> str:
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / name).write_bytes(contents)
        return name

    def compare(self, *arguments: str, locale: str = "C.UTF-8", shows: str = "shelf.Third old") -> None:
        def run(home: Path, *options: str) -> tuple[int, str, str]:
            environment = jdk.clean_environment(home, self.folder / "cache") | {"LC_ALL": locale}
            command = [str(home / "bin/java"), *options, *arguments]
            result = subprocess.run(
                command, cwd=self.folder, env=environment, capture_output=True, text=True, check=False
            )
            return result.returncode, result.stdout, result.stderr

        expected = run(jdk.reference_home())
        assert shows in expected[1], expected
        for _ in ("cold", "warm"):
            actual = run(self.home, "-XX:-WarmCacheInBackground")
            assert actual == expected, (actual, expected)


class Pipe(io.BytesIO):
    """A writer that cannot go back puts each entry's sizes after its data."""

    def tell(self) -> int:
        raise OSError


def pack(
    files: Files, manifest: str = "", method: int = zipfile.ZIP_DEFLATED, out: io.BytesIO | None = None
) -> bytes:
    out = out or io.BytesIO()
    with zipfile.ZipFile(out, "w", method) as jar:
        jar.writestr("META-INF/MANIFEST.MF", f"Manifest-Version: 1.0\r\nMain-Class: shelf.Main\r\n{manifest}")
        for name, file in files.items():
            jar.writestr(name, file)
    return out.getvalue()


def stored_and_streamed(shelf: Shelf) -> None:
    shelf.compare("-jar", shelf.write("stored.jar", pack(shelf.all, method=zipfile.ZIP_STORED)))
    shelf.compare("-jar", shelf.write("streamed.jar", pack(shelf.all, out=Pipe())))


def zip64_by_count_and_by_choice(shelf: Shelf) -> None:
    many = {f"{number}": b"" for number in range(66_000)}
    shelf.compare("-jar", shelf.write("many.jar", pack(many | shelf.all, method=zipfile.ZIP_STORED)))
    limit = zipfile.ZIP64_LIMIT
    zipfile.ZIP64_LIMIT = 100  # type: ignore[misc]
    wide = pack(shelf.all)
    zipfile.ZIP64_LIMIT = limit  # type: ignore[misc]
    shelf.compare("-cp", shelf.write("wide.jar", wide), "shelf.Main")


def a_script_in_front_and_a_comment_behind(shelf: Shelf) -> None:
    script, comment = b'#!/bin/sh\nexec java -jar "$0" "$@"\n', b"made by a tool"
    packed = pack(shelf.all)[:-2] + struct.pack("<H", len(comment)) + comment
    shelf.compare("-jar", shelf.write("runnable.jar", script + packed))


def signed_and_then_changed(shelf: Shelf) -> None:
    jar = shelf.write("signed.jar", pack(shelf.all))
    store = "-keystore keys -storepass password"
    for command in (
        f"keytool -genkeypair -alias a -keyalg EC -dname CN=a {store}",
        f"jarsigner {store} {jar} a",
    ):
        subprocess.run(
            f"{jdk.reference_home()}/bin/{command}".split(), cwd=shelf.folder, capture_output=True, check=True
        )
    shelf.compare("-jar", jar, shows="signed true")
    changed = io.BytesIO()
    with zipfile.ZipFile(shelf.folder / jar) as signed, zipfile.ZipFile(changed, "w") as copy:
        for name in signed.namelist():
            copy.writestr(name, shelf.new_second if name == SECOND else signed.read(name))
    shelf.compare("-jar", shelf.write("changed.jar", changed.getvalue()), shows="digest error")


def multi_release(shelf: Shelf) -> None:
    for release, manifest, shows in (
        (11, "Multi-Release: true\r\n", "Second new"),
        (26, "Multi-Release: true\r\n", "Second old"),
        (11, "", "Second old"),
    ):
        files = shelf.all | {f"META-INF/versions/{release}/{SECOND}": shelf.new_second}
        shelf.compare("-jar", shelf.write("releases.jar", pack(files, manifest)), shows=shows)


def nested(shelf: Shelf) -> None:
    outer = pack(shelf.main | {"lib/inner.jar": pack(shelf.parts)}, method=zipfile.ZIP_STORED)
    shelf.compare("-jar", shelf.write("outer.jar", outer), "lib/inner.jar")


def class_path_attribute_and_seals(shelf: Shelf) -> None:
    shelf.write("my libs/parts.jar", pack(shelf.parts, "Implementation-Version: 2\r\n"))
    shelf.write(f"first/{SECOND}", shelf.new_second)
    path = "Class-Path: absent.jar first/ my%20libs/par\r\n ts.jar\r\n"
    shelf.compare("-jar", shelf.write("thin.jar", pack(shelf.main, path)), shows="Second new")
    sealed = pack(shelf.main, f"{path}Sealed: true\r\n")
    shelf.compare("-jar", shelf.write("sealed.jar", sealed), shows="sealing violation")


def other_scripts_and_the_posix_locale(shelf: Shelf) -> None:
    shelf.compare("-jar", shelf.write("本 ü/größe.jar", pack(shelf.all)), shows="Größe old")
    shelf.compare("-jar", shelf.write("plain.jar", pack(shelf.all)), locale="POSIX")
    shelf.compare("-cp", "classes", "shelf.Main", locale="POSIX")


def wildcards_and_empty_entries(shelf: Shelf) -> None:
    shelf.write("all/main.jar", pack(shelf.main))
    shelf.write("all/parts.JAR", pack(shelf.parts))
    shelf.write("all/notes.txt", b"")
    shelf.write(SECOND, shelf.new_second)
    for path, shows in (("all/*", "old"), (":all/*", "new"), ("all/*:", "old"), ("absent/*::all/*", "new")):
        shelf.compare("-cp", path, "shelf.Main", shows=f"Second {shows}")


TESTS = [
    stored_and_streamed,
    zip64_by_count_and_by_choice,
    a_script_in_front_and_a_comment_behind,
    signed_and_then_changed,
    multi_release,
    nested,
    class_path_attribute_and_seals,
    other_scripts_and_the_posix_locale,
    wildcards_and_empty_entries,
]


def main() -> int:
    arguments = jdk.parse_test_arguments(__doc__)
    with tempfile.TemporaryDirectory(dir=jdk.scratch("jars")) as folder:
        shelf = Shelf(arguments.vm_home, Path(folder))
        return jdk.run_tests(TESTS, arguments.only, lambda test: test(shelf))


if __name__ == "__main__":
    sys.exit(main())
