import warnings

from scourcast.app.web.pier import Pier, pier_view


def test_a_note_reaches_the_page_whatever_another_thread_does_to_the_warning_filters():
    with warnings.catch_warnings(action="ignore"):
        view = pier_view(Pier(units="us", width=5.0, velocity=6.0, depth=10.0, d50=999.0))
    assert "999 is taken as blank" in str(view)
