"""The choice of files for the frozen app, under the names that each system gives them."""

import pytest

from tools.contents import prune

NEEDED = [
    "PySide6/Qt/lib/libQt6Svg.so.6",
    "PySide6/Qt/lib/libicudata.so.73",
    "PySide6/QtOpenGLWidgets.abi3.so",
    "PySide6/Qt/plugins/platforms/libqxcb.so",
    "PySide6/Qt/plugins/iconengines/libqsvgicon.so",
    "PySide6/Qt/plugins/wayland-graphics-integration-client/libqt-plugin-wayland-egl.so",
    "PySide6/Qt/lib/QtWidgets.framework/Versions/A/QtWidgets",
    "PySide6/Qt/plugins/platforms/libqcocoa.dylib",
    r"PySide6\Qt6OpenGL.dll",
    r"PySide6\QtCore.pyd",
    r"PySide6\plugins\platforms\qwindows.dll",
    r"PySide6\plugins\imageformats\qsvg.dll",
    "linviz/resources/data/fashion-small.npz",
]
UNUSED = [
    "PySide6/Qt/lib/libQt6Quick.so.6",
    "libQt6Network.so.6",
    "PySide6/Qt/plugins/platforminputcontexts/libqtvirtualkeyboardplugin.so",
    "PySide6/Qt/translations/qtbase_de.qm",
    "PySide6/Qt/lib/QtQml.framework/Resources/Info.plist",
    r"PySide6\plugins\platforminputcontexts\qtvirtualkeyboardplugin.dll",
    r"PySide6\translations\qt_fr.qm",
    r"PySide6\opengl32sw.dll",
]


def test_only_what_the_app_loads_is_kept():
    kept = prune([(name, "source", "BINARY") for name in NEEDED + UNUSED])
    assert [name for name, _, _ in kept] == NEEDED


@pytest.mark.parametrize(("name", "count"), [("QtGui", 1), ("QtQml", 0)])
def test_a_link_goes_with_its_target(name, count):
    link = name, f"PySide6/Qt/lib/{name}.framework/Versions/A/{name}", "SYMLINK"
    assert prune([link]) == [link] * count
