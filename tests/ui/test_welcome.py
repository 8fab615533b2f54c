"""The bar that greets a new user."""

import numpy as np


def offers(user):
    return list(user.bench.notices.shown["welcome"].buttons)


def test_cifar_is_offered_until_it_has_been_opened_from_a_folder(start, mirror, clothes, tmp_path):
    mirror.offer("cifar10", [clothes], "good")
    user = start(place=clothes)
    assert offers(user) == ["Take the tour", "Get CIFAR-10 (0 MB)"]
    records = np.random.default_rng(0).integers(0, 256, (6, 20, 3073), np.uint8)
    records[..., 0] = np.arange(20) % 10
    names = [*(f"data_batch_{n}.bin" for n in range(1, 6)), "test_batch.bin"]
    for name, batch in zip(names, records, strict=True):
        batch.tofile(tmp_path / name)
    for place in (tmp_path, clothes):
        user.window.opener.open(place)
        user.settle()
        assert offers(user) == ["Take the tour"]
        assert "CIFAR" not in user.notice("welcome")


def test_the_bar_leaves_for_good_at_the_second_run(start, home, clothes):
    user = start(home, clothes)
    user.train()
    assert user.notice("welcome")
    user.train()
    assert not user.notice("welcome") and not start(home, clothes).notice("welcome")
