"""The list of what the Windows uninstaller removes."""

from tests.files.builders import put
from tools.installer import removals


def test_each_file_is_named_and_each_folder_follows_its_contents(tmp_path):
    for name in ("linviz.exe", "_internal/a b/$1.dll", "_internal/a.txt"):
        put(tmp_path / name, "")
    assert removals(tmp_path) == [
        r'Delete "$INSTDIR\linviz.exe"',
        r'Delete "$INSTDIR\_internal\a.txt"',
        r'Delete "$INSTDIR\_internal\a b\$$1.dll"',
        r'RMDir "$INSTDIR\_internal\a b"',
        r'RMDir "$INSTDIR\_internal"',
    ]
