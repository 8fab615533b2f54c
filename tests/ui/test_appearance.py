from PySide6.QtWidgets import QApplication

from linviz.ui.widgets import theme


def test_each_change_of_look_leaves_the_window_styled(user):
    appearance, button = user.window.appearance, user.toolbar.train
    for scheme, size in (("dark", 1.0), ("dark", 1.0), ("dark", 1.4), ("light", 1.0)):
        appearance.set_scheme(scheme)
        appearance.set_text_size(size)
        assert theme.colour("card").name() in QApplication.instance().styleSheet()
        assert button.font().pixelSize() == theme.px(13)
