"""Makes the Windows installer from resources/launcher/linviz.nsi. Standard library only."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

from linviz.version import __version__
from tools.downloads import APP, ROOT, announce, download

ICON = ROOT / "build" / "linviz" / "linviz.ico"
_SCRIPT = ROOT / "resources" / "launcher" / "linviz.nsi"


def makensis() -> str | None:
    """NSIS does not put itself on Windows' PATH."""
    usual = Path(os.environ.get("PROGRAMFILES(X86)", ""), "NSIS")
    return shutil.which("makensis") or shutil.which("makensis", path=usual)


def removals(app: Path) -> list[str]:
    """The uninstaller's commands. They name each file, and remove a folder only if it is empty."""
    commands = []
    for path in sorted(app.rglob("*"), reverse=True):  # A folder comes after its contents.
        name = "\\".join(path.relative_to(app).parts).replace("$", "$$")
        commands.append(f'{"RMDir" if path.is_dir() else "Delete"} "$INSTDIR\\{name}"')
    return commands


def build(app: Path, target: Path, processor: str = "x86", version: str = __version__) -> Path:
    """`processor` is that of the installer itself. NSIS for Windows comes with x86 only."""
    size = sum(path.stat().st_size for path in app.rglob("*"))
    with tempfile.TemporaryDirectory() as folder:
        listing = Path(folder, "removals.nsh")
        listing.write_text("\n".join(removals(app)), encoding="utf-8-sig")
        values = {
            "APP_FILES": app / "*",
            "ICON": ICON,
            "KILOBYTES": size // 1024,
            "OUTPUT": target,
            "PROCESSOR": processor,
            "REMOVALS": listing,
            "VERSION": version,
        }
        defines = [f"-D{name}={value}" for name, value in values.items()]
        subprocess.run([makensis(), "-V2", *defines, _SCRIPT], check=True)
    return target


if __name__ == "__main__":  # For the app that was built under Wine.
    announce(build(APP, download("windows", "-setup.exe", "amd64"), "amd64"))
