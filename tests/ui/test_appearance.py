from PySide6.QtWidgets import QApplication, QWidget

from linviz.ui.widgets import theme


def test_each_change_of_look_leaves_the_window_styled(user):
    appearance, button = user.window.appearance, user.toolbar.train
    for scheme, size in (("dark", 1.0), ("dark", 1.0), ("dark", 1.4), ("light", 1.0)):
        appearance.set_scheme(scheme)
        appearance.set_text_size(size)
        assert theme.colour("card").name() in QApplication.instance().styleSheet()
        assert button.font().pixelSize() == theme.px(13)


def test_a_text_size_reaches_old_hidden_and_new_widgets(user):
    user.go_to("validate")
    user.go_to("explore")
    narrow = user.toolbar.speed.width()
    for _ in range(5):
        user.menu("View", "Larger Text")
    user.go_to("plane")
    user.menu("View", "Theme", "Dark")
    for widget in user.window.findChildren(QWidget):
        size, bold = theme.ROLE_FONTS.get(widget.property("role"), (13, False))
        found = widget.font()
        assert (found.family(), found.pixelSize(), found.bold()) == ("Inter", theme.px(size), bold)
    user.go_to("explore")
    assert user.toolbar.speed.width() > narrow
