import descent_lab as dl

ATTACK = "<img src=x onerror=alert(1)>"


def test_a_long_run_shows_its_first_and_last_steps():
    run = dl.trajectory("w^2", start=2, learning_rate=0.001, steps=5000, tolerance=0)
    shown = run._repr_html_()
    assert all(part in shown for part in (run.mathml, ">1.996<", ">5000<")) and len(shown) < 8000
    assert "points=<5001×1 array>" in repr(run) and run.message in str(run)


def test_users_text_is_escaped():
    results = [
        dl.fit({"model": "logistic", "features": {ATTACK: [1, 2]}, "labels": [ATTACK, "b"]}),
        dl.dataset(f"{ATTACK},y\n{ATTACK},1\nb,2\n".encode()),
    ]
    for result in results:
        assert "&lt;img" in result._repr_html_() and "<img" not in result._repr_html_()


def test_a_race_shows_its_standings():
    race = dl.race("ravine", racers=[{"optimizer": "gd"}, {"optimizer": "adam"}])
    standings = race._repr_html_().partition("<details>")[0]
    assert ">gd<" in standings and ">adam<" in standings
