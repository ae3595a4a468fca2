#!/usr/bin/env python3
"""Installs and packs the home, and uses each result as a stranger would: elsewhere, and not as root."""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import jdk

NOBODY = 65534
HELLO = (
    'void main() { IO.println(System.getProperty("java.vm.name") + " " + System.getProperty("java.home")); }'
)


def make(*words: str) -> None:
    subprocess.run(["make", "--silent", "-C", jdk.ROOT, *words], stdout=subprocess.DEVNULL, check=True)


def run(*command: object, status: int = 0, as_owner: bool = False) -> str:
    result = subprocess.run(
        jdk.as_words(command),
        cwd="/",
        env={"PATH": "/usr/bin:/bin"},
        user=NOBODY if os.geteuid() == 0 and not as_owner else None,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=300,
        check=False,
    )
    assert result.returncode == status, result
    return result.stdout


def require_working(command: Path, folder: Path) -> Path:
    """Gives the home that the command names, once that has run a program warm."""
    home = Path(run(command, "home").removesuffix("\n"))
    assert home.is_relative_to(folder)
    (folder / "Hello.java").write_text(HELLO)
    output = run(home / "bin/java", "-Xshare:on", "-Xlog:cache", folder / "Hello.java")
    assert f"Carafe 64-Bit Server VM {home}\n" in output, output
    assert " 0 methods had cached code" not in output, output
    return home


def links_under(folder: Path) -> list[Path]:
    return [each.resolve() for each in folder.rglob("*") if each.is_symlink()]


def an_installation_needs_no_checkout_and_goes_whole(folder: Path) -> None:
    make("install", f"DESTDIR={folder}/stage", "PREFIX=/it's here")
    prefix = (folder / "stage/it's here").rename(folder / "moved")
    require_working(prefix / "bin/carafe", folder)
    assert not [link for link in links_under(prefix) if link.is_relative_to(jdk.ROOT)]
    assert run(prefix / "bin/carafe", "--version").startswith("Carafe ")
    assert "cache why" in (prefix / "share/man/man1/carafe.1").read_text()
    (prefix / "bin/other").touch()
    make("uninstall", f"PREFIX={prefix}")
    assert [each.name for each in prefix.rglob("*") if each.is_symlink() or each.is_file()] == ["other"]


def what_is_in_the_way_is_kept(folder: Path) -> None:
    notes = folder / "lib/carafe/notes.txt"
    notes.parent.mkdir(parents=True)
    notes.touch()
    for goal in ("install", "uninstall"):
        command = ["make", "-C", jdk.ROOT, goal, "PREFIX=~", f"HOME={folder}"]
        result = subprocess.run(jdk.as_words(command), capture_output=True, text=True, check=False)
        assert f"{notes.parent} is in the way" in result.stderr, result
        assert notes.exists()


def the_checkout_and_its_jdk_may_lie_under_spaces(folder: Path) -> None:
    checkout, stock = folder / "checkout", folder / "stock"
    checkout.mkdir()
    for name in ("Makefile", "packaging", "scripts", "src", "inspector"):
        (checkout / name).symlink_to(jdk.ROOT / name)
    shutil.copytree(jdk.reference_home(), stock, ignore=shutil.ignore_patterns("server", "*.zip", "jmods"))
    goals = ["build/objects/src/api/jni.o", "build/jdk/bin/java"]
    run("make", "-C", checkout, f"JDK={stock}", *goals, as_owner=True)
    assert (checkout / "build/jdk/release").resolve() == stock / "release"


def the_shell_completes_commands(folder: Path) -> None:
    make("install", f"PREFIX={folder}")
    script = (
        '. "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _carafe "$1" "${@: -1}"; echo "${COMPREPLY[*]}"'
    )
    shell = ["bash", "-c", script, folder / "share/bash-completion/completions/carafe", folder / "bin/carafe"]
    assert run(*shell, "ca") == "cache\n"
    assert run(*shell, "cache", "") == "build clear list why\n"
    assert run(*shell, "cache", "why", "--d") == "--dir\n"


def a_changed_jdk_works_or_says_what_to_do(folder: Path) -> None:
    make("install", f"PREFIX={folder}")
    carafe, stock = folder / "bin/carafe", folder / "stock"
    shutil.copytree(jdk.reference_home(), stock, ignore=shutil.ignore_patterns("*.jsa", "src.zip", "jmods"))
    run(carafe, "renew", stock, as_owner=True)
    java = require_working(carafe, folder) / "bin/java"
    release = (stock / "release").read_text()

    (stock / "release").write_text(f"{release}\nUPDATED=true\n")
    assert "sharing" not in run(java, "-version")
    run(carafe, "renew", as_owner=True)
    assert "sharing" in run(java, "-version")

    (stock / "release").write_text(release.replace('"25', '"26'))
    assert "carafe renew" in run(java, "-version", status=1)
    shutil.rmtree(stock)
    assert "carafe renew" in run(java, "-version", status=1)
    assert "is gone" in run(carafe, "renew", status=1, as_owner=True)
    assert "not the home of a stock JDK 25" in run(carafe, "renew", folder, status=1, as_owner=True)
    run(carafe, "renew", jdk.reference_home(), as_owner=True)
    require_working(carafe, folder)


def the_packages_hold_all_that_they_need(folder: Path) -> None:
    make("dist", f"DIST={folder}")
    subprocess.run(["tar", "-xf", *folder.glob("*.tar.gz"), "-C", folder], check=True)
    database, settings = folder / "var/lib/dpkg", folder / "usr/lib/jvm/carafe/conf/net.properties"
    database.mkdir(parents=True)
    dpkg = ["dpkg", f"--root={folder}", f"--log={database}/log", "--force-depends,not-root,bad-path"]
    run(*dpkg, "--install", *folder.glob("*.deb"), as_owner=True)
    settings.write_text("# edited")
    run(*dpkg, "--install", *folder.glob("*.deb"), as_owner=True)
    assert settings.read_text() == "# edited"
    for command in (*folder.glob("carafe-*/bin/carafe"), folder / "usr/bin/carafe"):
        home = require_working(command, folder)
        assert "of its own" in run(command, "renew", jdk.reference_home(), status=1, as_owner=True)
        run(jdk.ROOT / "scripts/find-jdk", home, status=1, as_owner=True)
    assert all(link.is_relative_to(folder) for link in links_under(folder))


TESTS = [
    an_installation_needs_no_checkout_and_goes_whole,
    what_is_in_the_way_is_kept,
    the_checkout_and_its_jdk_may_lie_under_spaces,
    the_shell_completes_commands,
    a_changed_jdk_works_or_says_what_to_do,
    the_packages_hold_all_that_they_need,
]


def main() -> int:
    def try_in_new_folder(test: jdk.Test[Path]) -> None:
        with tempfile.TemporaryDirectory(prefix="carafe install ") as folder:
            Path(folder).chmod(0o755)
            test(Path(folder).resolve())

    return jdk.run_tests(TESTS, jdk.parse_test_arguments(__doc__).only, try_in_new_folder)


if __name__ == "__main__":
    sys.exit(main())
